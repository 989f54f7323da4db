"""The host's failure and the program's never share an exception."""

from sandbox.values import Ending


class SandboxError(Exception):
    """The host could not run the program. That is never the program's fault."""


class ProcessEnded(Exception):
    """The program has ended, and all that it wrote has been read."""

    def __init__(self, ending: Ending) -> None:
        super().__init__(ending)
        self.ending = ending


class LineTooLong(Exception):
    """The program wrote a line that is too long."""
