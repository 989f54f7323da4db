"""A duel's results so far, and the file in which `spar duel --resume` keeps them."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec

from matches.settings import MatchSettings
from matches.summary import Stats
from ranking.sequential import Duel
from spar.errors import UsageError
from spar.files import write_atomically
from spar.local_bots import LocalBot
from spar.resume import Conditions, list_conditions

# A duel's file has at most a few hundred kilobytes, however many boards it counts.
_MAX_BYTES = 2**20


class DuelState(msgspec.Struct, kw_only=True):
    format: Literal["spar-duel-1"]
    seed: str
    conditions: Conditions
    duel: Duel
    stats: list[Stats]  # For each side, NEW first.


def make_state(duel: Duel, settings: MatchSettings, new: LocalBot, old: LocalBot) -> DuelState:
    conditions = {
        "NEW's files": new.source_digest,
        "NEW's parameters": new.runnable.params,
        "OLD's files": old.source_digest,
        "OLD's parameters": old.runnable.params,
        **list_conditions(settings),
        "the seed": settings.seed,
        "--deals": hashlib.sha256(msgspec.json.encode(settings.given_boards)).hexdigest(),
        # A test that is chosen after seeing the results would be wrong more often than it states.
        "--by": duel.by,
        "--no-worse-than": duel.margin,
    }
    return DuelState(
        format="spar-duel-1",
        seed=settings.seed,
        conditions=conditions,
        duel=duel,
        stats=[Stats() for _ in settings.rules.sides],
    )


def read_state(path: Path) -> DuelState | None:
    """Return the saved duel, or None if the file is missing or empty."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES)
    except FileNotFoundError:
        return None
    try:
        return msgspec.json.decode(data, type=DuelState) if data else None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise UsageError(
            f"{path} is not a duel that --resume saved, or it is damaged. It was not changed. "
            "To start a new duel, give another file."
        ) from None


def write_state(state: DuelState, path: Path) -> None:
    with write_atomically(path) as file:
        file.write(msgspec.json.encode(state) + b"\n")
