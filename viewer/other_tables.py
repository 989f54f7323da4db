"""Finds the replays of a board's other tables."""

from itertools import takewhile
from pathlib import Path

from matches.replay import Playback, Replay, ReplayError, read
from matches.seating import tables

# The replays of one board have similar names, so the search of a large folder can stop early.
MAX_FILES_TRIED = 200


def is_other_table(replay: Replay, other: Replay) -> bool:
    """Whether `other` has the same deals, at another table."""
    is_same_board = (replay.match, replay.board, replay.rules) == (
        other.match,
        other.board,
        other.rules,
    )
    return is_same_board and replay.table != other.table


def find_other_tables(replay: Replay, path: Path) -> list[Replay]:
    """Search the folder of the replay's file for its other tables, played by the same bots."""
    files = [file for file in path.parent.glob("*.json*") if file.is_file()]
    files.sort(key=lambda file: (-_measure_common_prefix(file.name, path.name), file.name))
    found: dict[int, Replay] = {}
    for file in files[:MAX_FILES_TRIED]:
        try:
            other = read(file)
            if is_other_table(replay, other) and _get_bots(other) == _get_bots(replay):
                check_playable(other)
                found.setdefault(other.table, other)
        except (OSError, ReplayError):
            continue
        if len(found) == len(tables(replay.rules)) - 1:
            break
    return [found[table] for table in sorted(found)]


def check_playable(replay: Replay) -> None:
    """Raise ReplayError unless the game follows the rules. Only `spar verify` checks the seed."""
    for _ in Playback(replay):
        pass


def _measure_common_prefix(name: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, name, other)))


def _get_bots(replay: Replay) -> set[tuple[int, str]]:
    return {(seat.bot, seat.name) for seat in replay.seats}
