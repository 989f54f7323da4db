"""The exchange of cards between a blind-nil bidder and their partner."""

from collections.abc import Sequence

from spades.cards import Card, sorted_cards
from spades.decision import Decision
from spades.errors import short_repr
from spades.state import RoundState

CARDS_EXCHANGED = 2


class Pass(Decision[str]):
    """One card that the blind-nil bidder passes to their partner."""

    name = "pass"

    def is_asked(self, state: RoundState, seat: int) -> bool:
        return seat in state.blind

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[Card]:
        return tuple(state.hands[seat])

    def apply(self, state: RoundState, seat: int, action: Card) -> None:
        partner = state.rules.partner_of(seat)
        assert partner is not None, "there is no exchange without partners"
        state.hands[seat].remove(action)
        state.hands[partner] = sorted_cards([*state.hands[partner], action])
        state.passed[seat] += (action,)

    def explain_illegal(self, state: RoundState, seat: int, action: object) -> str:
        return f"A seat must pass from its own hand, and {short_repr(action)} is not in it."


class PassBack(Pass):
    """One card that the partner passes back. It may be a card that was just received."""

    def is_asked(self, state: RoundState, seat: int) -> bool:
        return state.rules.partner_of(seat) in state.blind


def get_received_cards(state: RoundState, seat: int) -> tuple[Card, ...]:
    partner = state.rules.partner_of(seat)
    return () if partner is None else state.passed[partner]
