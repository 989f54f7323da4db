"""Keeps reviews on the author's machine, so that each is computed once.

A game has one file in the user's cache, named after its `game_digest`. So its review is found
wherever the replay is, also in an archive or a read-only folder, and never for another game that
took the replay's name. The file has a part for each round and seat, since a review may be
interrupted or cover only some seats.
"""

import gzip
import hashlib
import os
import secrets
import zlib
from collections.abc import Collection
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

import bots
from matches.replay import Replay
from matches.review.schema import DecisionReview, Review, RoundOutlook, RoundReview, game_digest
from matches.review.summary import build_review


class _SeatPart(Struct):
    effort: float
    decisions: list[DecisionReview]


class _RoundPart(Struct):
    outlook: RoundOutlook
    seats: dict[int, _SeatPart]


class _StoredReview(Struct):
    analyst: str = ""
    rounds: dict[int, _RoundPart] = {}

    def count_rounds(self, seat: int) -> int:
        """Count the rounds from the first to the first gap. Cores may finish them in any order."""
        count = 0
        while (part := self.rounds.get(count + 1)) and seat in part.seats:
            count += 1
        return count


class ReviewStore:
    def __init__(self, folder: Path | None = None) -> None:
        # Unlike Path.home(), this does not fail for a user who has no home.
        cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        self.folder = folder or Path(cache_home, "spar", "reviews")
        self._unsaved: dict[str, _StoredReview] = {}

    def find(self, replay: Replay, seats: Collection[int] | None = None) -> Review | None:
        """Return what is stored of these seats' review, or else of those that got furthest."""
        stored = self._read(game_digest(replay))
        counts = {seat: stored.count_rounds(seat) for seat in seats or range(replay.rules.seats)}
        seats = seats or [seat for seat, count in counts.items() if count == max(counts.values())]
        rounds = []
        for number in range(1, min(counts[seat] for seat in seats) + 1):
            part = stored.rounds[number]
            decisions = [each for seat in seats for each in part.seats[seat].decisions]
            rounds.append(RoundReview(part.outlook, sorted(decisions, key=lambda each: each.index)))
        return build_review(replay, rounds, seats) if rounds else None

    def find_missing(
        self, replay: Replay, seats: Collection[int], effort: float
    ) -> dict[int, list[int]]:
        """Return, by round, the seats that this analyst has not yet reviewed with this effort."""
        stored = self._read(game_digest(replay))
        rounds = stored.rounds if stored.analyst == identify_analyst() else {}
        missing = {}
        for number in range(1, len(replay.rounds) + 1):
            parts = rounds[number].seats if number in rounds else {}
            if left := [seat for seat in seats if seat not in parts or parts[seat].effort < effort]:
                missing[number] = left
        return missing

    def add(
        self, replay: Replay, review: RoundReview, seats: Collection[int], effort: float
    ) -> None:
        """Store a round's review. After an OSError, this object has it but the disk does not."""
        game = game_digest(replay)
        stored = self._read(game)
        if stored.analyst != identify_analyst():
            stored = _StoredReview(identify_analyst())
        part = stored.rounds.setdefault(review.outlook.round, _RoundPart(review.outlook, {}))
        for seat in seats:
            own = [each for each in review.decisions if each.seat == seat]
            part.seats[seat] = _SeatPart(effort, own)
        self._unsaved[game] = stored
        self._write(game, stored)
        del self._unsaved[game]

    def _read(self, game: str) -> _StoredReview:
        if game in self._unsaved:
            return self._unsaved[game]
        try:
            data = gzip.decompress(self._get_path(game).read_bytes())
            return msgspec.json.decode(data, type=_StoredReview)
        except (OSError, EOFError, zlib.error, msgspec.DecodeError):
            # A damaged review is computed again, like a missing one. Gzip's checksum finds it.
            return _StoredReview()

    def _write(self, game: str, stored: _StoredReview) -> None:
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(exist_ok=True)
        # Another command may be reading or writing the same game.
        draft = self.folder / f"draft-{secrets.token_hex(8)}"
        try:
            draft.write_bytes(gzip.compress(msgspec.json.encode(stored), compresslevel=6))
            draft.replace(self._get_path(game))
        finally:
            draft.unlink(missing_ok=True)

    def _get_path(self, game: str) -> Path:
        # With this suffix, no search for replays picks it up.
        return self.folder / f"{game}.review.gz"


@cache
def identify_analyst() -> str:
    """Return a hash of the code and the weights that compute a review."""
    folders = Path(__file__).parent, Path(bots.__file__).with_name("house") / "expert/analyst"
    files = [file for folder in folders for file in folder.iterdir()]
    digest = hashlib.sha256()
    for file in sorted(files):
        if file.suffix in (".py", ".npz"):
            digest.update(file.read_bytes())
    return digest.hexdigest()
