"""Playing a card to the trick."""

from collections.abc import Sequence

from spades.cards import SUIT, SUIT_NAMES, Card
from spades.decision import Decision
from spades.errors import short_repr
from spades.state import RoundState
from spades.trick import Trick, breaks_spades, playable, winning_card


class Play(Decision[str]):
    """The card that a seat plays."""

    name = "play"

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[Card]:
        return playable(state.hands[seat], state.trick, state.spades_broken)

    def apply(self, state: RoundState, seat: int, action: Card) -> None:
        if breaks_spades(action, state.trick):
            state.spades_broken = True
        state.hands[seat].remove(action)
        state.trick.append(action)
        if len(state.trick) == state.rules.seats:
            _finish_trick(state)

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
