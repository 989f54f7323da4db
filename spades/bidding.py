"""Bidding seat by seat, and blind nil."""

from collections.abc import Sequence

from spades.decision import Decision
from spades.errors import quoted
from spades.position import NIL, Position

BLIND_NIL_DEFICIT = 100


class Bid(Decision[int]):
    """The tricks that a seat promises to take."""

    name = "bid"

    def is_asked(self, position: Position, seat: int) -> bool:
        return seat not in position.blind

    def legal(self, position: Position, seat: int) -> Sequence[int]:
        return range(NIL, position.rules.tricks + 1)

    def apply(self, position: Position, seat: int, action: int) -> None:
        position.place_bid(seat, action)

    def objection(self, position: Position, seat: int, action: object) -> str:
        most = position.rules.tricks
        return f"A bid is a whole number from 0 (nil) to {most}, not {quoted(action)}."


class Blind(Decision[str]):
    """Look at the hand, or bid nil without."""

    name = "blind"

    def is_asked(self, position: Position, seat: int) -> bool:
        return may_bid_blind(position, seat)

    def legal(self, position: Position, seat: int) -> Sequence[str]:
        return ("look", "blind_nil")

    def apply(self, position: Position, seat: int, action: str) -> None:
        if action == "look":
            position.looked += (seat,)
        else:
            position.blind += (seat,)
            position.place_bid(seat, NIL)


def may_bid_blind(position: Position, seat: int) -> bool:
    """Whether blind nil is still open to the seat. While it is, the hand stays face down."""
    rules = position.rules
    if rules.blind_nil == "off" or seat in position.looked:
        return False
    side = rules.side_of(seat)
    if any(rules.side_of(bidder) == side for bidder in position.blind):
        return False
    deficit = max(position.scores) - position.scores[side]
    return rules.blind_nil == "always" or deficit >= BLIND_NIL_DEFICIT
