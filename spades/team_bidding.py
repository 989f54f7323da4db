"""Team bidding: partners talk, either may declare nil, and one names the contract."""

from collections.abc import Sequence

from spades.bidding import Bid
from spades.decision import Decision
from spades.errors import quoted
from spades.position import NIL, Position


class Sure(Decision[int]):
    """The tricks that a seat says it is sure of."""

    name = "sure"

    def is_asked(self, position: Position, seat: int) -> bool:
        return seat not in position.blind

    def legal(self, position: Position, seat: int) -> Sequence[int]:
        return range(position.rules.tricks + 1)

    def apply(self, position: Position, seat: int, action: int) -> None:
        position.talk[seat] = (action, None)

    def objection(self, position: Position, seat: int, action: object) -> str:
        most = position.rules.tricks
        return f"Sure tricks are a whole number from 0 to {most}, not {quoted(action)}."


class Maybe(Decision[int]):
    """The tricks that it says it might take besides."""

    name = "maybe"

    def is_asked(self, position: Position, seat: int) -> bool:
        return seat not in position.blind

    def legal(self, position: Position, seat: int) -> Sequence[int]:
        sure, _ = position.talk[seat]
        return range(position.rules.tricks - (sure or 0) + 1)

    def apply(self, position: Position, seat: int, action: int) -> None:
        sure, _ = position.talk[seat]
        position.talk[seat] = (sure, action)

    def objection(self, position: Position, seat: int, action: object) -> str:
        return (
            f"Sure and maybe-tricks come to {position.rules.tricks} at most, so maybe-tricks are "
            f"a whole number from 0 to {self.legal(position, seat)[-1]}, not {quoted(action)}."
        )


class Nil(Decision[str]):
    """Whether to declare nil, once both partners have talked."""

    name = "nil"

    def is_asked(self, position: Position, seat: int) -> bool:
        return seat not in position.blind

    def legal(self, position: Position, seat: int) -> Sequence[str]:
        return ("no", "nil")

    def apply(self, position: Position, seat: int, action: str) -> None:
        if action == "nil":
            position.place_bid(seat, NIL)


class Contract(Bid):
    """The side's joint bid, which stands at the seat that names it."""

    def is_asked(self, position: Position, seat: int) -> bool:
        already_named = position.contracts[position.rules.side_of(seat)] > 0
        return position.bids[seat] != NIL and not already_named

    def legal(self, position: Position, seat: int) -> Sequence[int]:
        return range(1, position.rules.tricks + 1)

    def objection(self, position: Position, seat: int, action: object) -> str:
        most = position.rules.tricks
        return f"A joint contract is a whole number from 1 to {most}, not {quoted(action)}."
