"""Playing a card to the trick."""

from collections.abc import Sequence

from spades.cards import SPADES, SUIT, SUIT_NAMES, Card
from spades.decision import Decision
from spades.errors import quoted
from spades.position import Position
from spades.trick import Trick, playable, winning_card


class Play(Decision[str]):
    name = "play"

    def legal(self, position: Position, seat: int) -> Sequence[Card]:
        return playable(position.hands[seat], position.trick, position.spades_broken)

    def apply(self, position: Position, seat: int, action: Card) -> None:
        trick = position.trick
        position.hands[seat].remove(action)
        trick.append(action)
        if SUIT[action] == SPADES and SUIT[trick[0]] != SPADES:
            position.spades_broken = True
        if len(trick) == position.rules.seats:
            _gather_trick(position)

    def objection(self, position: Position, seat: int, action: object) -> str:
        if action not in position.hands[seat]:
            return f"A seat plays a card from its own hand, and {quoted(action)} is not in it."
        if position.trick:
            led = SUIT_NAMES[SUIT[position.trick[0]]]
            return f"A seat must follow suit if it can: {led} were led, and this hand has {led}."
        if not position.history:
            return "The first lead may not be a spade, unless the hand has nothing else."
        return "Spades may not be led until they are broken, unless the hand has nothing else."


def _gather_trick(position: Position) -> None:
    cards = tuple(position.trick)
    winner = (position.leader + cards.index(winning_card(cards))) % position.rules.seats
    trick = Trick(position.leader, cards, winner)
    position.history.append(trick)
    position.history_fields.append(trick.to_dict())
    position.tricks[winner] += 1
    position.leader = winner
    position.trick = []
