class PackageError(Exception):
    """A bot that cannot be taken. The message names the cause and the mend."""


class NoSuchBot(PackageError):
    """The command line names a bot that is not there."""


class BuildError(PackageError):
    def __init__(self, log: str) -> None:
        super().__init__(f"The bot does not build.\n{log.rstrip()}")
        self.log = log


def quoted(name: str) -> str:
    """A name from an upload, short and harmless enough for any message."""
    return repr(name if len(name) <= 100 else f"{name[:60]}…{name[-39:]}")


def listed(names: list[str], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more
