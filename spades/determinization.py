"""A deck and the answers to it that lead to a given request, if a guess is right.

Playing these again rebuilds the round, and holds the guess to the rules on the way.
"""

from collections import Counter

from spades.cards import Card, sorted_cards
from spades.decision import Action
from spades.errors import GuessError
from spades.exchange import CARDS_EXCHANGED
from spades.knowledge import Guess, Knowledge
from spades.rules import Rules
from spades.state import NIL
from spades.view import Fields


class Determinization:
    def __init__(self, rules: Rules, request: Fields, guess: Guess) -> None:
        self._rules, self._request = rules, request
        self._knowledge = Knowledge(rules, request)
        hands = [sorted_cards(self._checked(seat, guess)) for seat in range(rules.seats)]
        self._rest = self._cards_in_no_hand(hands, guess)
        self._dealt = [self._as_dealt(seat, hand) for seat, hand in enumerate(hands)]
        self._answers = [self._answers_of(seat) for seat in range(rules.seats)]

    def deck(self) -> list[Card]:
        rules, request = self._rules, self._request
        rest = self._rest.copy()
        own_discards = iter(request.get("discards", ()))
        deck = []
        for turn in range(sum(map(len, self._dealt))):
            seat = (request["dealer"] + 1 + turn) % rules.seats
            deck.append(self._dealt[seat][turn // rules.seats])
            if rules.has_draw:
                deck.append(next(own_discards) if seat == request["seat"] else rest.pop())
        return deck + ([request["card"]] if "card" in request else []) + rest

    def next_answer(self, seat: int, decision: str) -> Action | None:
        """What the seat answered next, or None where the story reaches the request."""
        answers = self._answers[seat][decision]
        return answers.pop(0) if answers else None

    def _checked(self, seat: int, guess: Guess) -> list[Card]:
        knowledge = self._knowledge
        held, size = knowledge.held[seat], knowledge.sizes[seat]
        hand = list(guess.hands.get(seat, held))
        if len(hand) != size:
            raise GuessError(f"Seat {seat} holds {size} cards, and the guess gives it {len(hand)}.")
        if missing := [card for card in held if card not in hand]:
            raise GuessError(f"Seat {seat} is known to hold {' '.join(missing)}.")
        if wrong := [card for card in hand if card not in held + knowledge.unseen]:
            raise GuessError(f"Seat {seat} cannot hold {wrong[0]!r}: it is not an unseen card.")
        return hand

    def _cards_in_no_hand(self, hands: list[list[Card]], guess: Guess) -> list[Card]:
        """The guessed stock, and then whatever else the guess leaves out."""
        unseen = self._knowledge.unseen
        if wrong := [card for card in guess.stock if card not in unseen]:
            raise GuessError(f"The stock cannot hold {wrong[0]!r}: it is not an unseen card.")
        placed = Counter(card for cards in (*hands, guess.stock) for card in cards)
        if twice := [card for card, times in placed.items() if times > 1]:
            raise GuessError(f"The guess has {twice[0]} in two places.")
        return [*guess.stock, *(card for card in unseen if card not in placed)]

    def _as_dealt(self, seat: int, hand: list[Card]) -> list[Card]:
        gave, got = self._exchanged(seat)
        cards = hand + self._knowledge.played[seat] + gave
        for card in got:
            cards.remove(card)
        return cards

    def _exchanged(self, seat: int) -> tuple[list[Card], list[Card]]:
        """What the seat is known to have given and got."""
        request = self._request
        if not self._rules.has_exchange or self._rules.side_of(seat) != request["side"]:
            return [], []
        gave, got = request["passed"], request["received"]
        return (gave, got) if seat == request["seat"] else (got, gave)

    def _passes_of(self, seat: int) -> list[Card]:
        rules, request = self._rules, self._request
        if rules.side_of(seat) == request["side"]:
            return self._exchanged(seat)[0]
        # The other side's exchange is hidden. Two cards there and back leave the hands as guessed.
        bidders = [other for other in rules.sides[rules.side_of(seat)] if other in request["blind"]]
        return self._dealt[bidders[0]][:CARDS_EXCHANGED] if bidders else []

    def _answers_of(self, seat: int) -> dict[str, list[Action | None]]:
        request = self._request
        sure, maybe = request["talk"][seat] if "talk" in request else (None, None)
        answers: dict[str, list[Action | None]] = {
            "draw": ["keep"] * len(self._dealt[seat]),
            "blind": ["blind_nil" if seat in request["blind"] else "look"],
            "sure": [sure],
            "maybe": [maybe],
            "nil": ["nil" if request["bids"][seat] == NIL else "no"],
            "bid": [request["bids"][seat]],
            "pass": [*self._passes_of(seat)],
            "play": [*self._knowledge.played[seat]],
        }
        # "look" and "no" leave no trace, so only the request's type tells that they are yet to say.
        if seat == request["seat"] and request["type"] in ("blind", "nil"):
            answers[request["type"]] = []
        return answers
