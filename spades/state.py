"""Where every card lies and what has been said, at one moment of a round."""

from collections.abc import Sequence
from typing import Self

from spades.cards import Card, sorted_cards
from spades.errors import IllegalAction, short_repr
from spades.rules import Rules
from spades.trick import Trick

NIL = 0


class RoundState:
    """The state that decisions read and change. A `Round` is a position that knows who is due."""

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
        # The cards not dealt, top first: the pile that two players draw from, or the card that
        # three set aside.
        self.stock = tuple(deck[dealt:])
        self.discards: list[tuple[Card, ...]] = [()] * seats

        self.bids: list[int | None] = [None] * seats
        self.contracts = [0] * len(rules.sides)
        self.nils: list[int] = []  # The seats that have bid nil, blind or not.
        self.blind: tuple[int, ...] = ()
        self.looked: tuple[int, ...] = ()
        self.talk: list[tuple[int | None, int | None]] = [(None, None)] * seats
        self.passed: list[tuple[Card, ...]] = [()] * seats

        self.leader = (dealer + 1) % seats
        self.trick: list[Card] = []
        self.history: list[Trick] = []
        # The same as the protocol spells it. Made once, since every request repeats it.
        self.history_fields: list[dict[str, object]] = []
        self.tricks = [0] * seats
        self.spades_broken = False

    def place_bid(self, seat: int, bid: int) -> None:
        # A new list, since the viewer's frames keep the old one.
        self.contracts = self.contracts.copy()
        self.contracts[self.rules.side_of(seat)] += bid - (self.bids[seat] or 0)
        self.bids[seat] = bid
        if bid == NIL:
            self.nils = sorted([*self.nils, seat])

    def copy(self) -> Self:
        """A twin to try actions on. What cannot change is shared."""
        twin = object.__new__(type(self))
        twin.__dict__ = {
            name: value.copy() if type(value) is list else value
            for name, value in vars(self).items()
        }
        twin.hands = [hand.copy() for hand in self.hands]
        return twin


def _check_deal(rules: Rules, deck: Sequence[Card], dealer: int) -> None:
    if dealer not in range(rules.seats):
        raise IllegalAction(
            f"The dealer is a seat, 0 to {rules.seats - 1}, not {short_repr(dealer)}."
        )
    if len(deck) != len(rules.deck):
        raise IllegalAction(f"A deck has {len(rules.deck)} cards, not {len(deck)}.")
    if missing := rules.cards.difference(deck):
        raise IllegalAction(f"The deck lacks {' '.join(sorted_cards(missing))}.")
