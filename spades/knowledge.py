"""What a seat can work out from one request about the cards that it cannot see."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from spades.cards import CARDS_OF, SUIT, SUITS, Card
from spades.errors import GuessError
from spades.rules import Rules
from spades.trick import breaks_spades, required_cards
from spades.view import Fields

if TYPE_CHECKING:
    from random import Random

# A real position needs far fewer steps to deal. The limit stops an impossible one from looping.
MAX_DEALING_STEPS = 20_000


class Guess(NamedTuple):
    """One possible arrangement of the hidden cards."""

    hands: Mapping[int, Sequence[Card]]  # What each seat holds now. A known hand may be left out.
    stock: Sequence[Card] = ()  # During the draw: the cards below the top one, in order.


class Knowledge:
    """What a request proves about the other hands. It ignores what the bids only suggest."""

    def __init__(self, rules: Rules, request: Fields) -> None:
        seats = range(rules.seats)
        self.played: list[list[Card]] = [[] for _ in seats]
        self.voids: list[set[str]] = [set() for _ in seats]
        self._read_tricks(rules, request)
        gone = {card for cards in self.played for card in cards}

        # The cards that each seat is known to hold, and how many it holds in all.
        self.held: list[list[Card]] = [[] for _ in seats]
        self.sizes = [rules.tricks - len(cards) for cards in self.played]
        seat, hand = request["seat"], request["hand"]
        self.held[seat] = list(hand)
        if rules.has_exchange and (partner := rules.partner_of(seat)) is not None:
            passed = request["passed"]
            self.held[partner] = [card for card in passed if card not in gone and card not in hand]
            gained = len(request["received"]) - len(passed)
            self.sizes[seat] += gained
            self.sizes[partner] -= gained
        if "card" in request:
            # The dealer draws second, so on the dealer's turn the opponent has one card more.
            self.sizes = [len(hand) + (seat == request["dealer"] != other) for other in seats]
            gone.add(request["card"])

        placed = gone.union(request.get("discards", ()), *self.held)
        self.unseen = [card for card in rules.deck if card not in placed]

    def guess(self, random: "Random") -> Guess:
        """Deal the unseen cards at random, in a way that agrees with everything that is known."""
        room = [size - len(held) for size, held in zip(self.sizes, self.held, strict=True)]
        # One more pile takes the cards that no seat holds.
        room.append(len(self.unseen) - sum(room))
        piles = _deal_around_voids(self.unseen, room, [*self.voids, set()], random)
        hands = {seat: held + piles[seat] for seat, held in enumerate(self.held)}
        return Guess(hands, piles[-1])

    def _read_tricks(self, rules: Rules, request: Fields) -> None:
        """Fill in `played` and `voids` from the tricks so far."""
        tricks = [(trick["leader"], trick["cards"]) for trick in request["history"]]
        spades_broken = False
        for leader, cards in (*tricks, (request["leader"], request["trick"])):
            for turn, card in enumerate(cards):
                seat = (leader + turn) % rules.seats
                self.played[seat].append(card)
                trick = cards[:turn]
                required = required_cards(trick, spades_broken)
                if card not in required:
                    # That is legal only for a hand that has none of the required cards.
                    self.voids[seat].update(suit for suit in SUITS if CARDS_OF[suit] <= required)
                spades_broken |= breaks_spades(card, trick)


def _deal_around_voids(
    cards: Sequence[Card], room: Sequence[int], voids: Sequence[set[str]], random: "Random"
) -> list[list[Card]]:
    """Deal the cards at random, so that pile `i` gets `room[i]` cards and none of `voids[i]`."""
    piles: list[list[Card]] = [[] for _ in room]
    allowed_piles = {
        suit: [pile for pile, size in enumerate(room) if size > 0 and suit not in voids[pile]]
        for suit in SUITS
    }
    undealt = random.sample(cards, len(cards))
    # Cards are taken from the end, so those that the fewest piles can hold are placed first.
    undealt.sort(key=lambda card: -len(allowed_piles[SUIT[card]]))
    for _ in range(MAX_DEALING_STEPS):
        if not undealt:
            return piles
        card = undealt.pop()
        if not (allowed := allowed_piles[SUIT[card]]):
            break
        free = [room[pile] - len(piles[pile]) for pile in allowed]
        if any(free):
            pile = piles[random.choices(allowed, free)[0]]
        else:
            # Every pile that could take this card is full, so take another card back out of one.
            pile = piles[random.choice(allowed)]
            undealt.append(pile.pop(random.randrange(len(pile))))
        pile.append(card)
    raise GuessError("No deal could have led to this request under these rules.")
