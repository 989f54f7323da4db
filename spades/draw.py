"""The draw, in which two players choose their hands from the deck."""

from collections.abc import Sequence

from spades.cards import sorted_cards
from spades.decision import Decision
from spades.state import RoundState


class Draw(Decision[str]):
    """Keep the top card and discard the next, or discard the top card and take the next."""

    name = "draw"

    def legal_actions(self, state: RoundState, seat: int) -> Sequence[str]:
        return ("keep", "discard")

    def apply(self, state: RoundState, seat: int, action: str) -> None:
        top, below = state.stock[:2]
        taken, discarded = (top, below) if action == "keep" else (below, top)
        state.stock = state.stock[2:]
        state.hands[seat] = sorted_cards([*state.hands[seat], taken])
        state.discards[seat] += (discarded,)
