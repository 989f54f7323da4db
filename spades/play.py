"""Playing a card to the trick."""

from collections.abc import Iterable, Sequence

from spades.cards import SUIT, SUIT_NAMES, Card
from spades.decision import Decision
from spades.errors import IllegalAction, short_repr
from spades.state import RoundState
from spades.trick import Trick, breaks_spades, playable, required_cards, winning_card


class Play(Decision[str]):
    """The card that a seat plays."""

    name = "play"

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[Card]:
        return playable(state.hands[seat], state.trick, state.spades_broken)

    def apply(self, state: RoundState, seat: int, action: Card) -> None:
        self.apply_all(state, seat, (action,))

    def apply_all(self, state: RoundState, seat: int, cards: Iterable[Card]) -> list[int]:
        """Play the cards in turn, starting with this seat. Return the seat that played each.

        The site verifies every card of every game in this loop, so it lists no legal cards.
        """
        trick, seat_count, players = state.trick, len(state.hands), []
        required = required_cards(trick, state.spades_broken)
        for card in cards:
            hand = state.hands[seat]
            if card not in hand or (card not in required and not required.isdisjoint(hand)):
                raise IllegalAction(self.explain_illegal(state, seat, card))
            if not state.spades_broken:
                state.spades_broken = breaks_spades(card, trick)
            hand.remove(card)
            trick.append(card)
            players.append(seat)
            seat = (seat + 1) % seat_count
            # Only a lead, or the end of a trick, changes which cards are required.
            if len(trick) == 1:
                required = required_cards(trick, state.spades_broken)
            elif len(trick) == seat_count:
                _finish_trick(state)
                seat, trick = state.leader, state.trick
                required = required_cards(trick, state.spades_broken)
        return players

    def explain_illegal(self, state: RoundState, seat: int, action: object) -> str:
        if action not in state.hands[seat]:
            return f"A seat must play from its own hand, and {short_repr(action)} is not in it."
        if state.trick:
            led = SUIT_NAMES[SUIT[state.trick[0]]]
            return f"A seat must follow suit if it can: {led} were led, and this hand has {led}."
        if not state.history:
            return "The first lead may not be a spade, unless the hand has nothing else."
        return "Spades may not be led until they are broken, unless the hand has nothing else."


def _finish_trick(state: RoundState) -> None:
    """Give the trick to its winner, who leads the next one."""
    leader, cards = state.leader, tuple(state.trick)
    winner = (leader + cards.index(winning_card(cards))) % len(cards)
    trick = Trick(leader, cards, winner)
    state.history.append(trick)
    state.history_fields.append(trick.to_dict())
    state.tricks[winner] += 1
    state.leader = winner
    state.trick = []
