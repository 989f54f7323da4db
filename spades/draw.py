"""The draw, by which two players get their hands."""

from collections.abc import Sequence

from spades.cards import sorted_cards
from spades.decision import Decision
from spades.position import Position


class Draw(Decision[str]):
    """Keep the top card and discard the next, or discard it and take the next."""

    name = "draw"

    def legal(self, position: Position, seat: int) -> Sequence[str]:
        return ("keep", "discard")

    def apply(self, position: Position, seat: int, action: str) -> None:
        top, below = position.stock[:2]
        taken, discarded = (top, below) if action == "keep" else (below, top)
        position.stock = position.stock[2:]
        position.hands[seat] = sorted_cards([*position.hands[seat], taken])
        position.discards[seat] += (discarded,)
