"""Ordinary bidding and blind nil."""

from collections.abc import Sequence

from spades.decision import Decision
from spades.errors import short_repr
from spades.rules import BLIND_NIL_DEFICIT
from spades.state import NIL, RoundState


class Bid(Decision[int]):
    """The number of tricks that a seat promises to take."""

    name = "bid"

    def is_asked(self, state: RoundState, seat: int) -> bool:
        return seat not in state.blind

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[int]:
        return range(NIL, state.rules.tricks + 1)

    def apply(self, state: RoundState, seat: int, action: int) -> None:
        state.place_bid(seat, action)

    def explain_illegal(self, state: RoundState, seat: int, action: object) -> str:
        most = state.rules.tricks
        return f"A bid must be a whole number from 0 (nil) to {most}, not {short_repr(action)}."


class Blind(Decision[str]):
    """Whether to look at the hand, or to bid nil without seeing it."""

    name = "blind"

    def is_asked(self, state: RoundState, seat: int) -> bool:
        return may_bid_blind(state, seat)

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[str]:
        return ("look", "blind_nil")

    def apply(self, state: RoundState, seat: int, action: str) -> None:
        if action == "look":
            state.looked += (seat,)
        else:
            state.blind += (seat,)
            state.place_bid(seat, NIL)


def may_bid_blind(state: RoundState, seat: int) -> bool:
    """Whether the seat may still bid blind nil. While it may, it cannot see its hand."""
    rules = state.rules
    if rules.blind_nil == "off" or seat in state.looked:
        return False
    side = rules.side_of(seat)
    if any(rules.side_of(bidder) == side for bidder in state.blind):
        return False
    deficit = max(state.scores) - state.scores[side]
    return rules.blind_nil == "always" or deficit >= BLIND_NIL_DEFICIT
