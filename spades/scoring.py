"""Scoring a round. Each step of the sum is kept, so that the viewer and the site can show it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from spades.rules import Rules
from spades.state import NIL

POINTS_PER_TRICK = 10
POINTS_PER_BAG = 1
BAG_LIMIT = 10
BAG_PENALTY = 100
NIL_POINTS = 100
BLIND_NIL_POINTS = 200


class NilResult(NamedTuple):
    """One nil bid, and the number of tricks that its bidder took."""

    seat: int
    blind: bool
    tricks: int

    @property
    def made(self) -> bool:
        return self.tricks == 0

    @property
    def points(self) -> int:
        points = BLIND_NIL_POINTS if self.blind else NIL_POINTS
        return points if self.made else -points

    def __str__(self) -> str:
        kind = "blind nil" if self.blind else "nil"
        return f"{kind} {'made' if self.made else 'failed'} {self.points:+}"


class ScoreLine(NamedTuple):
    """One side's score for a round. `str()` gives "bid 7, took 9: 70 + 2, tenth bag -100"."""

    contract: int
    tricks: int  # All the tricks that the side took.
    counted: int  # The tricks that count for the contract.
    nils: tuple[NilResult, ...]
    bags_before: int

    @property
    def made(self) -> bool:
        return self.counted >= self.contract

    @property
    def contract_points(self) -> int:
        return self.contract * (POINTS_PER_TRICK if self.made else -POINTS_PER_TRICK)

    @property
    def new_bags(self) -> int:
        """The tricks beyond the contract, plus those that did not count for it."""
        return self.tricks - (self.contract if self.made else self.counted)

    @property
    def penalties(self) -> int:
        """The number of bag penalties in this round."""
        return (self.bags_before + self.new_bags) // BAG_LIMIT

    @property
    def bags_after(self) -> int:
        return (self.bags_before + self.new_bags) % BAG_LIMIT

    @property
    def points(self) -> int:
        return self._points_before_penalties() - self.penalties * BAG_PENALTY

    @property
    def worth(self) -> int:
        """The points if each bag cost a tenth of the penalty at once, and no penalty came later."""
        return self._points_before_penalties() - self.new_bags * (BAG_PENALTY // BAG_LIMIT)

    def _points_before_penalties(self) -> int:
        nil_points = sum(nil.points for nil in self.nils)
        return self.contract_points + self.new_bags * POINTS_PER_BAG + nil_points

    def __str__(self) -> str:
        took = f"took {self.tricks}"
        if self.contract and self.counted != self.tricks:
            took += f" ({self.counted} for the contract)"
        arithmetic = str(self.contract_points) if self.made else f"set {self.contract_points}"
        if self.new_bags:
            arithmetic += f" + {self.new_bags * POINTS_PER_BAG}"
        parts = [f"bid {self.contract}", f"{took}: {arithmetic}", *map(str, self.nils)]
        return ", ".join(parts + [f"tenth bag -{BAG_PENALTY}"] * self.penalties)


def score_side(
    rules: Rules,
    side: int,
    bids: Sequence[int | None],
    tricks: Sequence[int],
    blind: Collection[int] = (),
    bags_before: int = 0,
) -> ScoreLine:
    """Score one side, from the bids and tricks of every seat."""
    contract = taken = uncounted = 0
    nils: tuple[NilResult, ...] = ()
    for seat in rules.sides[side]:
        contract += bids[seat] or 0
        taken += tricks[seat]
        if bids[seat] == NIL:
            nils += (NilResult(seat, seat in blind, tricks[seat]),)
            if rules.nil_tricks == "bags":
                uncounted += tricks[seat]
    return ScoreLine(contract, taken, taken - uncounted, nils, bags_before)
