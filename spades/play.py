"""Playing a card to the trick."""

from collections.abc import Iterable, Sequence

from spades.cards import CARDS_OF, SPADES, SUIT, SUIT_NAMES, Card
from spades.decision import Decision
from spades.errors import IllegalAction, quoted
from spades.position import Position
from spades.trick import Trick, playable, required_cards, winning_card


class Play(Decision[str]):
    name = "play"

    def legal(self, position: Position, seat: int) -> Sequence[Card]:
        return playable(position.hands[seat], position.trick, position.spades_broken)

    def apply(self, position: Position, seat: int, action: Card) -> None:
        self.apply_all(position, seat, (action,))

    def apply_all(self, position: Position, seat: int, cards: Iterable[Card]) -> list[int]:
        """Play the cards in turn, beginning with this seat. Gives the seat that played each.

        Every card of every game passes through this loop, so it lists no legal cards.
        """
        hands, trick, seats = position.hands, position.trick, len(position.hands)
        required = required_cards(trick, position.spades_broken)
        spades = CARDS_OF[SPADES]
        players = []
        for card in cards:
            hand = hands[seat]
            if card not in required and not required.isdisjoint(hand):
                raise IllegalAction(self.objection(position, seat, card))
            try:
                hand.remove(card)
            except ValueError:
                raise IllegalAction(self.objection(position, seat, card)) from None
            trick.append(card)
            players.append(seat)
            seat = (seat + 1) % seats
            if card in spades and trick[0] not in spades:
                position.spades_broken = True
            # Only a lead, or the end of a trick, changes what is required.
            if (played := len(trick)) == 1:
                required = required_cards(trick, position.spades_broken)
            elif played == seats:
                seat = _gather_trick(position)
                trick = position.trick
                required = required_cards(trick, position.spades_broken)
        return players

    def objection(self, position: Position, seat: int, action: object) -> str:
        if action not in position.hands[seat]:
            return f"A seat plays a card from its own hand, and {quoted(action)} is not in it."
        if position.trick:
            led = SUIT_NAMES[SUIT[position.trick[0]]]
            return f"A seat must follow suit if it can: {led} were led, and this hand has {led}."
        if not position.history:
            return "The first lead may not be a spade, unless the hand has nothing else."
        return "Spades may not be led until they are broken, unless the hand has nothing else."


def _gather_trick(position: Position) -> int:
    """Give the trick to its winner, who leads next. Returns that seat."""
    leader, cards = position.leader, tuple(position.trick)
    winner = (leader + cards.index(winning_card(cards))) % len(cards)
    trick = Trick(leader, cards, winner)
    position.history.append(trick)
    position.history_fields.append(trick.to_dict())
    position.tricks[winner] += 1
    position.leader = winner
    position.trick = []
    return winner
