"""Joins the reviews of a game's rounds into one review, with totals for each player."""

from collections import Counter
from collections.abc import Collection, Sequence

from matches.replay import Replay
from matches.review.schema import PlayerSummary, Review, RoundReview, game_digest

# These count as play, and all other decisions as bidding.
_CARD_DECISIONS = ("draw", "pass", "play")


def build_review(
    replay: Replay, rounds: Sequence[RoundReview], seats: Collection[int] | None = None
) -> Review:
    """Return the review of these rounds, which may be only the first few, and of these seats."""
    seats = range(replay.rules.seats) if seats is None else sorted(set(seats))
    return Review(
        game=game_digest(replay),
        round_count=len(replay.rounds),
        rounds=[part.outlook for part in rounds],
        players=[_summarise_player(replay, rounds, seat) for seat in seats],
        decisions=[each for part in rounds for each in part.decisions if each.seat in seats],
    )


def _summarise_player(replay: Replay, rounds: Sequence[RoundReview], seat: int) -> PlayerSummary:
    own = [each for part in rounds for each in part.decisions if each.seat == seat]
    marks, side = Counter(each.mark for each in own), replay.rules.side_of(seat)
    return PlayerSummary(
        seat=seat,
        name=replay.seats[seat].name,
        decisions=len(own),
        luck=round(sum(part.outlook.luck[side] for part in rounds), 1),
        bidding=round(sum(each.loss for each in own if each.type not in _CARD_DECISIONS), 1),
        play=round(sum(each.loss for each in own if each.type in _CARD_DECISIONS), 1),
        inaccuracies=marks["inaccuracy"],
        mistakes=marks["mistake"],
        blunders=marks["blunder"],
    )
