class PackageError(Exception):
    """A bot that cannot be taken. The message names the cause and the mend."""


def quoted(name: str) -> str:
    """A name from an upload, short and harmless enough for any message."""
    return repr(name if len(name) <= 100 else f"{name[:60]}…{name[-39:]}")


def listed(names: list[str], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more
