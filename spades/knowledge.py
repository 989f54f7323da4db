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

# Far more than any true position needs. Only a made-up request can use them up.
MOST_PLACINGS = 20_000


class Guess(NamedTuple):
    """Where the hidden cards might be."""

    hands: Mapping[int, Sequence[Card]]  # What each seat holds now. A hand on show may be left out.
    stock: Sequence[Card] = ()  # During the draw: the cards below the top one, in order.


class Knowledge:
    """Certainties only: what the rules imply, and nothing that a bid merely suggests."""

    def __init__(self, rules: Rules, request: Fields) -> None:
        seats = range(rules.seats)
        self.played: list[list[Card]] = [[] for _ in seats]
        self.voids: list[set[str]] = [set() for _ in seats]
        self._follow_play(rules, request)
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
            # The dealer draws second, and so is a card behind.
            self.sizes = [len(hand) + (seat == request["dealer"] != other) for other in seats]
            gone.add(request["card"])

        placed = gone.union(request.get("discards", ()), *self.held)
        self.unseen = [card for card in rules.deck if card not in placed]

    def guess(self, random: "Random") -> Guess:
        """The unseen cards dealt by lot, in a way that agrees with everything known."""
        room = [size - len(held) for size, held in zip(self.sizes, self.held, strict=True)]
        # One more pile takes the cards that no seat holds.
        room.append(len(self.unseen) - sum(room))
        piles = _share_out(self.unseen, room, [*self.voids, set()], random)
        hands = {seat: held + piles[seat] for seat, held in enumerate(self.held)}
        return Guess(hands, piles[-1])

    def _follow_play(self, rules: Rules, request: Fields) -> None:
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


def _share_out(
    cards: Sequence[Card], room: Sequence[int], voids: Sequence[set[str]], random: "Random"
) -> list[list[Card]]:
    """Fill each pile's room with cards of the suits that it may hold."""
    piles: list[list[Card]] = [[] for _ in room]
    takers = {
        suit: [pile for pile, size in enumerate(room) if size > 0 and suit not in voids[pile]]
        for suit in SUITS
    }
    waiting = random.sample(cards, len(cards))
    # The cards with the fewest places to go are placed first.
    waiting.sort(key=lambda card: -len(takers[SUIT[card]]))
    for _ in range(MOST_PLACINGS):
        if not waiting:
            return piles
        card = waiting.pop()
        if not (allowed := takers[SUIT[card]]):
            break
        free = [room[pile] - len(piles[pile]) for pile in allowed]
        if any(free):
            pile = piles[random.choices(allowed, free)[0]]
        else:
            # All that could take this card are full, so another card gives up its place.
            pile = piles[random.choice(allowed)]
            waiting.append(pile.pop(random.randrange(len(pile))))
        pile.append(card)
    raise GuessError("No deal could have led to this request under these rules.")
