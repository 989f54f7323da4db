"""Reads the replays that a command is given as files, folders and archives."""

import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from matches.house_bots import HOUSE_PREFIX
from matches.replay import Playback, Replay, ReplayError, decode
from matches.replay.files import find_replays
from spar.errors import CommandError, UsageError
from spar.output import escape
from viewer.report.games import Bot


def read_replays(paths: Iterable[Path]) -> Iterator[tuple[str, Replay]]:
    """Yield each replay's name and the replay, one at a time. A game given twice comes once.

    A file that was named itself must be a replay. In a folder or an archive, any other file is
    skipped with a warning. The games are not checked against the rules: `Playback` does that.
    """
    seen = set()
    for path in paths:
        count = 0
        for name, data in find_replays(path):
            try:
                if isinstance(data, ReplayError):
                    raise data
                replay = decode(data)
            except ReplayError as error:
                if name == str(path):
                    raise CommandError(f"{path}: {error}") from None
                warn_skipped(name, error)
                continue
            count += 1
            if (game := _identify(replay)) not in seen:
                seen.add(game)
                yield name, replay
        if not count:
            raise CommandError(f"There is no replay (*.json or *.json.gz) in {path}.")


def read_valid_replays(paths: Collection[Path]) -> Iterator[tuple[str, Replay]]:
    """Like `read_replays`, but treat a game that breaks the rules as a damaged file."""
    count = 0
    for name, replay in read_replays(paths):
        try:
            Playback(replay).run()
        except ReplayError as error:
            skip_damaged(name, error, paths)
        else:
            count += 1
            yield name, replay
    if not count:
        raise CommandError("None of the replays is valid.")


def read_again(paths: Iterable[Path], names: Collection[str]) -> dict[str, Replay]:
    """Return the replays to which `read_replays` gave these names."""
    found = {
        name: decode(data)
        for path in paths
        for name, data in find_replays(path)
        if name in names and isinstance(data, bytes)
    }
    if missing := set(names).difference(found):
        raise CommandError(f"{min(missing)} was removed while it was being read.")
    return found


def skip_damaged(name: str, error: ReplayError, paths: Iterable[Path]) -> None:
    """Warn of a game that breaks the rules, or fail if its file was named itself."""
    if name in map(str, paths):
        raise CommandError(f"{name}: This replay is damaged. {error}") from None
    warn_skipped(name, error)


def warn_skipped(name: str, error: ReplayError) -> None:
    print(escape(f"Skipped {name}: {error}"), file=sys.stderr)


def is_same_bot(typed: str, name: str) -> bool:
    """Whether --bot means this name. Local replays name house:counter just "counter"."""
    return name.casefold() in (typed.casefold(), typed.casefold().removeprefix(HOUSE_PREFIX))


def is_chosen(bot: Bot, typed: Collection[str]) -> bool:
    """Whether one of the --bot options names this bot or its version. With none, all are chosen."""
    return not typed or any(is_same_bot(t, name) for t in typed for name in (bot.name, bot.label))


def find_seats(replay: Replay, typed: Collection[str]) -> list[int]:
    """Return the seats of the bots that --bot chooses."""
    bots = (Bot(seat.name, seat.version, replay.rules) for seat in replay.seats)
    return [seat for seat, bot in enumerate(bots) if is_chosen(bot, typed)]


def check_bot_names(typed: Iterable[str], bots: Collection[Bot]) -> None:
    for name in typed:
        if not any(is_chosen(bot, [name]) for bot in bots):
            known = list(dict.fromkeys(bot.label for bot in bots))
            more = " and others" if known[20:] else ""
            raise UsageError(
                f"No bot named {name!r} played these games. The bots are "
                f"{escape(', '.join(known[:20]))}{more}."
            )


def _identify(replay: Replay) -> tuple[object, ...]:
    # A seed may be used again after a bot was edited, so the actions are part of a game's identity.
    actions = hash(tuple(action.action for record in replay.rounds for action in record.actions))
    bots = tuple((seat.name, seat.version) for seat in replay.seats)
    return replay.match.seed_hash, replay.rules, replay.board, replay.table, bots, actions
