"""The exchange of cards between a blind-nil bidder and their partner."""

from collections.abc import Sequence

from spades.cards import Card, sorted_cards
from spades.decision import Decision
from spades.errors import quoted
from spades.position import Position

CARDS_EXCHANGED = 2


class Pass(Decision[str]):
    """One card from the blind-nil bidder to the partner."""

    name = "pass"

    def is_asked(self, position: Position, seat: int) -> bool:
        return seat in position.blind

    def legal(self, position: Position, seat: int) -> Sequence[Card]:
        return tuple(position.hands[seat])

    def apply(self, position: Position, seat: int, action: Card) -> None:
        partner = position.rules.partner_of(seat)
        assert partner is not None, "there is no exchange without partners"
        position.hands[seat].remove(action)
        position.hands[partner] = sorted_cards([*position.hands[partner], action])
        position.passed[seat] += (action,)

    def objection(self, position: Position, seat: int, action: object) -> str:
        return f"A seat passes a card from its own hand, and {quoted(action)} is not in it."


class PassBack(Pass):
    """One card in return, which may be one of those just received."""

    def is_asked(self, position: Position, seat: int) -> bool:
        return position.rules.partner_of(seat) in position.blind


def received(position: Position, seat: int) -> tuple[Card, ...]:
    partner = position.rules.partner_of(seat)
    return () if partner is None else position.passed[partner]
