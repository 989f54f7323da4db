"""Finding the replays of a board's other tables."""

from itertools import takewhile
from pathlib import Path

from matches.replay import Playback, Replay, ReplayError, read
from matches.seating import tables

# Those of one board are named alike, so in a large folder the search can stop early.
MOST_FILES_TRIED = 200


def is_other_table(replay: Replay, other: Replay) -> bool:
    """Whether `other` has the same deals, at another table."""
    same = (replay.match, replay.board, replay.rules) == (other.match, other.board, other.rules)
    return same and replay.table != other.table


def find_other_tables(replay: Replay, path: Path) -> list[Replay]:
    """Those in the same folder as the replay's own file, played by the same bots."""
    files = [file for file in path.parent.glob("*.json*") if file.is_file()]
    files.sort(key=lambda file: (-_alike(file.name, path.name), file.name))
    found: dict[int, Replay] = {}
    for file in files[:MOST_FILES_TRIED]:
        try:
            other = read(file)
            if is_other_table(replay, other) and _bots(other) == _bots(replay):
                check_playable(other)
                found.setdefault(other.table, other)
        except (OSError, ReplayError):
            continue
        if len(found) == len(tables(replay.rules)) - 1:
            break
    return [found[table] for table in sorted(found)]


def check_playable(replay: Replay) -> None:
    """Raise ReplayError unless the game can be played again. Its seed is left to `spar verify`."""
    for _ in Playback(replay):
        pass


def _alike(name: str, other: str) -> int:
    """How many characters two names begin with in common."""
    return sum(takewhile(bool, map(str.__eq__, name, other)))


def _bots(replay: Replay) -> set[tuple[int, str]]:
    return {(seat.bot, seat.name) for seat in replay.seats}
