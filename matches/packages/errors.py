"""Errors about a bot's files, and helpers that quote file names in their messages."""

from collections.abc import Sequence


class PackageError(Exception):
    """The bot cannot be accepted. The message gives the cause and says how to fix it."""


class BotNotFoundError(PackageError):
    """The command line names a bot that does not exist."""


class AmbiguousEntryError(PackageError):
    """Several programs could be the bot, so its author must choose one of `candidates`."""

    def __init__(self, candidates: list[str], causes: Sequence[str] = ()) -> None:
        problem = " ".join([*causes, "Spar cannot tell which file starts the bot"])
        super().__init__(
            f"{problem}: {quote_names(candidates)}. Choose one with --entry, or add a file "
            f"bot.toml with a line such as: entry = {quote_name(candidates[0])}"
        )
        self.question = f"{problem}."
        self.candidates = candidates


class UnknownEntryError(PackageError):
    """The entry file that the author named is not among the bot's files."""


class BuildError(PackageError):
    def __init__(self, log: str) -> None:
        super().__init__(f"The bot could not be built.\n{log.rstrip()}")
        self.log = log


def quote_name(name: str) -> str:
    """Shorten and escape a name from an upload, so that it is safe in any message."""
    return repr(name if len(name) <= 100 else f"{name[:60]}…{name[-39:]}")


def quote_names(names: list[str], limit: int = 8) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(quote_name, names[:limit])) + more
