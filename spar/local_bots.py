"""Loads and builds the bots that are named on the command line."""

from collections.abc import Sequence

from matches.packages import PackageError, bot_name, prepare
from matches.packages.errors import BotNotFoundError
from matches.settings import RunnableBot
from sandbox import open_sandbox
from spar.errors import CommandError
from spar.output import escape


def prepare_bots(bots: Sequence[str], sandbox_name: str) -> list[RunnableBot]:
    """Load and build each bot, and give it a unique name."""
    programs = {}
    with open_sandbox(sandbox_name) as sandbox:
        for bot in dict.fromkeys(bots):
            try:
                programs[bot] = prepare(bot, sandbox)
            except BotNotFoundError:
                raise
            except PackageError as error:
                raise CommandError(f"{escape(bot)}: {error}") from None
    return [
        RunnableBot(name, programs[bot])
        for name, bot in zip(_make_unique_names(bots), bots, strict=True)
    ]


def _make_unique_names(bots: Sequence[str]) -> list[str]:
    stems = [bot_name(bot).encode(errors="replace").decode() for bot in bots]
    names: list[str] = []
    for stem in stems:
        name, number = stem, 1
        while name in names or (number > 1 and name in stems):
            number += 1
            name = f"{stem}-{number}"
        names.append(name)
    return names
