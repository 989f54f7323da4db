"""The schema of a game's review. docs/review.md explains each field."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct

from matches.replay import Replay
from matches.replay.schema import Count, ShortText

FORMAT = "spar-review"
VERSION = 1

Mark = Literal["inaccuracy", "mistake", "blunder"]
# The least loss for each mark, in points, from the mildest. A bag costs 10, and a set about 100.
THRESHOLDS: dict[Mark, int] = {"inaccuracy": 8, "mistake": 20, "blunder": 50}


class ReviewError(ValueError):
    """A review cannot be read, or does not belong to its replay."""


class ActionValue(Struct):
    """What one legal action was worth, by what the seat knew."""

    action: int | ShortText
    # The round's expected points: the seat's side minus the other sides' mean, with a bag at -10.
    points: float
    # Half the width of the 95% interval of the difference from the best action.
    error: float
    # The side's chance of winning the game, from 0 to 1.
    chance: float


class DecisionReview(Struct):
    """The verdict on one decision that had a choice."""

    round: Count  # From 1.
    index: Count  # In that round's `actions`, from 0.
    seat: Count
    type: ShortText
    played: int | ShortText
    best: int | ShortText
    loss: float
    # Half the width of the 95% interval of `loss`.
    error: float
    mark: Mark | None
    # Every legal action, best first. Equivalent cards have the same value.
    values: list[ActionValue]
    # The number of sampled deals.
    deals: Count
    # Whether the action gave up points for a better chance of winning. It then counts as the best.
    for_score: bool = False


class RoundOutlook(Struct):
    """How one round stood for someone who sees every hand. No verdict depends on this."""

    round: Count
    # After 0, 1, 2 and so on of the round's actions: each side's chance of winning the game.
    chances: list[list[float]]
    # Per side: the points that its cards were worth when they were dealt.
    luck: list[float]


class RoundReview(Struct):
    """One round's part of a review. A review is computed, sent and stored in these parts."""

    outlook: RoundOutlook
    decisions: list[DecisionReview]


class PlayerSummary(Struct):
    """One seat's totals. `bidding` and `play` are points lost, and partners share their `luck`."""

    seat: Count
    name: str
    decisions: Count
    luck: float
    bidding: float
    play: float
    inaccuracies: Count
    mistakes: Count
    blunders: Count


class Review(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    # The `game_digest` of its replay.
    game: str
    # The number of rounds in the replay. An unfinished review has fewer `rounds`.
    round_count: Count
    rounds: list[RoundOutlook]
    # One for each seat that was reviewed.
    players: list[PlayerSummary]
    decisions: list[DecisionReview]

    @property
    def is_finished(self) -> bool:
        return len(self.rounds) == self.round_count


def game_digest(replay: Replay) -> str:
    """Return a hash of all that a review depends on, which leaves out names, notes and times."""
    rounds = [
        (record.dealer, record.deck, [action.action for action in record.actions])
        for record in replay.rounds
    ]
    faults = [(fault.seat, fault.round, fault.action) for fault in replay.result.faults]
    return hashlib.sha256(msgspec.json.encode((replay.rules.to_dict(), rounds, faults))).hexdigest()
