"""The state of a round at one moment: where every card is, and what has been bid."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spades.cards import Card, sorted_cards
from spades.errors import IllegalAction, short_repr
from spades.rules import Rules
from spades.trick import Trick

if TYPE_CHECKING:  # Bots may run on Python 3.10, which has no Self.
    from typing import Self

NIL = 0


class RoundState:
    """The state that decisions read and change. `Round` adds whose turn it is."""

    def __init__(
        self,
        rules: Rules,
        deck: Sequence[Card],
        dealer: int,
        number: int,
        scores: Sequence[int],
        bags: Sequence[int],
    ) -> None:
        _check_deal(rules, deck, dealer)
        self.rules = rules
        self.number = number
        self.dealer = dealer

        # Per side, as they stood before this round.
        self.scores = tuple(scores)
        self.bags = tuple(bags)

        seats = rules.seats
        dealt = 0 if rules.has_draw else seats * rules.tricks
        self.hands = [
            sorted_cards(deck[(seat - dealer - 1) % seats : dealt : seats]) for seat in range(seats)
        ]
        # The cards that were not dealt, top card first. With two players this is the draw pile,
        # and with three it is the card that is set aside.
        self.stock = tuple(deck[dealt:])
        self.discards: list[tuple[Card, ...]] = [()] * seats

        self.bids: list[int | None] = [None] * seats
        self.contracts = [0] * len(rules.sides)
        self.nils: list[int] = []  # The seats that have bid nil, blind or not.
        self.blind: tuple[int, ...] = ()  # The seats that have bid blind nil.
        self.looked: tuple[int, ...] = ()  # The seats that chose to look at their hand instead.
        # Per seat, its sure tricks and maybe-tricks in team bidding.
        self.talk: list[tuple[int | None, int | None]] = [(None, None)] * seats
        self.passed: list[tuple[Card, ...]] = [()] * seats

        self.leader = (dealer + 1) % seats
        self.trick: list[Card] = []
        self.history: list[Trick] = []
        # `history` in the protocol's form. It is kept because every request repeats it.
        self.history_fields: list[dict[str, object]] = []
        self.tricks = [0] * seats
        self.spades_broken = False

    def place_bid(self, seat: int, bid: int) -> None:
        # The lists are replaced and not changed, because the viewer's frames keep the old ones.
        self.contracts = self.contracts.copy()
        self.contracts[self.rules.side_of(seat)] += bid - (self.bids[seat] or 0)
        self.bids[seat] = bid
        if bid == NIL:
            self.nils = sorted([*self.nils, seat])

    def copy(self) -> "Self":
        """Return an independent copy, on which actions can be tried."""
        copied = object.__new__(type(self))
        copied.__dict__ = {
            name: value.copy() if type(value) is list else value
            for name, value in vars(self).items()
        }
        copied.hands = [hand.copy() for hand in self.hands]
        return copied


def _check_deal(rules: Rules, deck: Sequence[Card], dealer: int) -> None:
    if dealer not in range(rules.seats):
        raise IllegalAction(
            f"The dealer must be a seat from 0 to {rules.seats - 1}, not {short_repr(dealer)}."
        )
    if len(deck) != len(rules.deck):
        raise IllegalAction(f"The deck must have {len(rules.deck)} cards, not {len(deck)}.")
    if missing := rules.cards.difference(deck):
        raise IllegalAction(f"The deck is missing {' '.join(sorted_cards(missing))}.")
