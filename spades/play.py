"""Playing a card to the trick."""

from collections.abc import Iterable, Sequence

from spades.cards import CARDS_OF, SPADES, SUIT, SUIT_NAMES, Card
from spades.decision import Decision
from spades.errors import IllegalAction, short_repr
from spades.state import RoundState
from spades.trick import Trick, playable, required_cards, winning_card


class Play(Decision[str]):
    name = "play"

    def legal(self, state: RoundState, seat: int) -> Sequence[Card]:
        return playable(state.hands[seat], state.trick, state.spades_broken)

    def apply(self, state: RoundState, seat: int, action: Card) -> None:
        self.apply_all(state, seat, (action,))

    def apply_all(self, state: RoundState, seat: int, cards: Iterable[Card]) -> list[int]:
        """Play the cards in turn, beginning with this seat. Gives the seat that played each.

        Every card of every game passes through this loop, so it lists no legal cards.
        """
        hands, trick, seats = state.hands, state.trick, len(state.hands)
        required = required_cards(trick, state.spades_broken)
        spades = CARDS_OF[SPADES]
        players = []
        for card in cards:
            hand = hands[seat]
            if card not in required and not required.isdisjoint(hand):
                raise IllegalAction(self.explain_illegal(state, seat, card))
            try:
                hand.remove(card)
            except ValueError:
                raise IllegalAction(self.explain_illegal(state, seat, card)) from None
            trick.append(card)
            players.append(seat)
            seat = (seat + 1) % seats
            if card in spades and trick[0] not in spades:
                state.spades_broken = True
            # Only a lead, or the end of a trick, changes what is required.
            if (played := len(trick)) == 1:
                required = required_cards(trick, state.spades_broken)
            elif played == seats:
                seat = _gather_trick(state)
                trick = state.trick
                required = required_cards(trick, state.spades_broken)
        return players

    def explain_illegal(self, state: RoundState, seat: int, action: object) -> str:
        if action not in state.hands[seat]:
            return f"A seat plays a card from its own hand, and {short_repr(action)} is not in it."
        if state.trick:
            led = SUIT_NAMES[SUIT[state.trick[0]]]
            return f"A seat must follow suit if it can: {led} were led, and this hand has {led}."
        if not state.history:
            return "The first lead may not be a spade, unless the hand has nothing else."
        return "Spades may not be led until they are broken, unless the hand has nothing else."


def _gather_trick(state: RoundState) -> int:
    """Give the trick to its winner, who leads next. Returns that seat."""
    leader, cards = state.leader, tuple(state.trick)
    winner = (leader + cards.index(winning_card(cards))) % len(cards)
    trick = Trick(leader, cards, winner)
    state.history.append(trick)
    state.history_fields.append(trick.to_dict())
    state.tricks[winner] += 1
    state.leader = winner
    state.trick = []
    return winner
