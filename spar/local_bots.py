"""Loads and builds the bots that are named on the command line."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from matches.house_bots import HOUSE_PREFIX
from matches.packages import BotSource, PackageError, UnknownEntryError, bot_name, load, program
from matches.packages.builds.build_cache import build_cached, get_user_cache_dir
from matches.packages.errors import BotNotFoundError
from matches.params import Param
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from matches.settings import RunnableBot
from sandbox import open_sandbox
from spar.bot_argument import BotArgument
from spar.errors import CommandError, UsageError
from spar.output import escape


class LocalBot(NamedTuple):
    runnable: RunnableBot
    argument: BotArgument
    declared_params: tuple[Param, ...]
    source_digest: str


def prepare_bots(
    bots: Sequence[str],
    sandbox_name: str,
    entries: Sequence[str] | None = None,
    limits: ResourceLimits = DEFAULT_LIMITS,
) -> list[RunnableBot]:
    """Load and build each bot, set its parameters, and give it a unique name."""
    return [bot.runnable for bot in load_bots(bots, sandbox_name, entries, limits)]


def load_bots(
    texts: Sequence[str],
    sandbox_name: str,
    entries: Sequence[str] | None = None,
    limits: ResourceLimits = DEFAULT_LIMITS,
) -> list[LocalBot]:
    """Like `prepare_bots`, but return also what is known about each bot's source."""
    arguments = [BotArgument.parse(text) for text in texts]
    bots = [argument.location for argument in arguments]
    cache = get_user_cache_dir()
    unused = list(entries or [])
    loaded: list[LocalBot] = []
    with (
        tempfile.TemporaryDirectory(prefix="spar-source-") as scratch,
        open_sandbox(sandbox_name) as sandbox,
    ):
        for index, argument in enumerate(arguments):
            bot = argument.location
            choices = [] if bot.startswith(HOUSE_PREFIX) else unused or list(entries or [])
            choices = [entry for entry in choices if not _is_in_other_bot(entry, bot, bots)]
            try:
                source, entry = _load(bot, Path(scratch, str(index)), choices, limits)
                params = argument.resolve_params(source.params or ())
                built = program(build_cached(source, sandbox, cache), cache)
            except BotNotFoundError:
                raise
            except PackageError as error:
                raise CommandError(f"{escape(bot)}: {error}") from None
            if entry in unused:
                unused.remove(entry)
            # Two programs of one project are told apart by their files' names.
            is_shared = entry and len(set(entries or [])) > 1 and bots.count(bot) > 1
            name = (Path(entry).stem if is_shared else bot_name(bot)) + argument.name_suffix
            runnable = RunnableBot(name, built, params=params)
            loaded.append(LocalBot(runnable, argument, source.params or (), source.digest))
    if unused:
        raise UsageError(
            f"No bot is left for --entry {escape(unused[0])}. Give the path of a file in one of "
            "the bots, from that bot's top folder."
        )
    names = _make_unique_names([bot.runnable.name for bot in loaded])
    return [
        bot._replace(runnable=replace(bot.runnable, name=name))
        for bot, name in zip(loaded, names, strict=True)
    ]


def _is_in_other_bot(entry: str, bot: str, bots: Sequence[str]) -> bool:
    """Whether the path begins with another bot's folder, as the shell's completion writes it."""
    owners = [each for each in bots if Path(each) in Path(entry).parents[:-1]]
    return bool(owners) and bot not in owners


def _load(
    bot: str, into: Path, entries: list[str], limits: ResourceLimits
) -> tuple[BotSource, str]:
    """Load a bot with the first of the entry files that it has. Return also that entry, or ""."""
    for entry in entries:
        with suppress(UnknownEntryError):
            return load(bot, into, entry, limits.upload_bytes), entry
    return load(bot, into, "", limits.upload_bytes), ""


def _make_unique_names(wanted: list[str]) -> list[str]:
    stems = [name.encode(errors="replace").decode() for name in wanted]
    names: list[str] = []
    for stem in stems:
        name, number = stem, 1
        while name in names or (number > 1 and name in stems):
            number += 1
            # After the parameters, a number would look like part of the last value.
            name = re.sub(r"(?=@[\w-]+=)|\Z", f"-{number}", stem, count=1)
        names.append(name)
    return names
