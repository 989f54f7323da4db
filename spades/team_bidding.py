"""Team bidding: partners talk, either may declare nil, and one of them bids the contract."""

from collections.abc import Sequence

from spades.bidding import Bid
from spades.decision import Decision
from spades.errors import short_repr
from spades.state import NIL, RoundState


class Sure(Decision[int]):
    """The number of tricks that a seat says it is sure to take."""

    name = "sure"

    def is_asked(self, state: RoundState, seat: int) -> bool:
        return seat not in state.blind

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[int]:
        return range(state.rules.tricks + 1)

    def apply(self, state: RoundState, seat: int, action: int) -> None:
        state.talk[seat] = (action, None)

    def explain_illegal(self, state: RoundState, seat: int, action: object) -> str:
        most = state.rules.tricks
        return f"Sure tricks must be a whole number from 0 to {most}, not {short_repr(action)}."


class Maybe(Decision[int]):
    """The number of further tricks that a seat says it might take."""

    name = "maybe"

    def is_asked(self, state: RoundState, seat: int) -> bool:
        return seat not in state.blind

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[int]:
        sure, _ = state.talk[seat]
        return range(state.rules.tricks - (sure or 0) + 1)

    def apply(self, state: RoundState, seat: int, action: int) -> None:
        sure, _ = state.talk[seat]
        state.talk[seat] = (sure, action)

    def explain_illegal(self, state: RoundState, seat: int, action: object) -> str:
        most = self.legal_actions(state, seat)[-1]
        return (
            f"Sure tricks and maybe-tricks may add up to {state.rules.tricks} at most, so "
            f"maybe-tricks must be a whole number from 0 to {most}, not {short_repr(action)}."
        )


class Nil(Decision[str]):
    """Whether to declare nil, once both partners have talked."""

    name = "nil"

    def is_asked(self, state: RoundState, seat: int) -> bool:
        return seat not in state.blind

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[str]:
        return ("no", "nil")

    def apply(self, state: RoundState, seat: int, action: str) -> None:
        if action == "nil":
            state.place_bid(seat, NIL)


class Contract(Bid):
    """The side's joint bid. It is recorded as the bid of the seat that makes it."""

    def is_asked(self, state: RoundState, seat: int) -> bool:
        side_has_bid = state.contracts[state.rules.side_of(seat)] > 0
        return state.bids[seat] != NIL and not side_has_bid

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[int]:
        return range(1, state.rules.tricks + 1)

    def explain_illegal(self, state: RoundState, seat: int, action: object) -> str:
        most = state.rules.tricks
        return f"A joint bid must be a whole number from 1 to {most}, not {short_repr(action)}."
