"""Reads the replays that a command is given as files, folders and archives."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from matches.replay import Replay, ReplayError, decode
from matches.replay.files import find_replays
from spar.errors import CommandError
from spar.output import escape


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


def warn_skipped(name: str, error: ReplayError) -> None:
    print(escape(f"Skipped {name}: {error}"), file=sys.stderr)


def _identify(replay: Replay) -> tuple[object, ...]:
    # A seed may be used again after a bot was edited, so the actions are part of a game's identity.
    actions = hash(tuple(action.action for record in replay.rounds for action in record.actions))
    bots = tuple((seat.name, seat.version) for seat in replay.seats)
    return replay.match.seed_hash, replay.rules, replay.board, replay.table, bots, actions
