"""The sandbox's exceptions, which tell a failure of the host from a failure of the program."""

from sandbox.values import Ending


class SandboxError(Exception):
    """The host could not run the program. This is never the program's fault."""


class ProcessEnded(Exception):
    """The program has ended, and all of its output has been read."""

    def __init__(self, ending: Ending) -> None:
        super().__init__(ending)
        self.ending = ending


class LineTooLong(Exception):
    """The program wrote a line of more than 64 KiB."""
