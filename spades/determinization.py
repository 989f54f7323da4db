"""Determinization: turning one seat's request and a guess at the hidden cards into a full round.

It works out a deck and the actions that lead to the request. `Round.from_request` then plays them
through the engine, which also checks the guess against the rules.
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
    """The deck and the actions that lead to a request, if the guess is right."""

    def __init__(self, rules: Rules, request: Fields, guess: Guess) -> None:
        self._rules, self._request = rules, request
        self._knowledge = Knowledge(rules, request)
        hands = [sorted_cards(self._get_guessed_hand(seat, guess)) for seat in range(rules.seats)]
        self._undealt = self._get_undealt_cards(hands, guess)
        self._dealt = [self._get_dealt_hand(seat, hand) for seat, hand in enumerate(hands)]
        self._actions = [self._get_actions(seat) for seat in range(rules.seats)]

    def build_deck(self) -> list[Card]:
        """Return a deck that deals the guessed hands. In a draw, every seat keeps its card."""
        rules, request = self._rules, self._request
        undealt = self._undealt.copy()
        own_discards = iter(request.get("discards", ()))
        deck = []
        for turn in range(sum(map(len, self._dealt))):
            seat = (request["dealer"] + 1 + turn) % rules.seats
            deck.append(self._dealt[seat][turn // rules.seats])
            if rules.has_draw:
                deck.append(next(own_discards) if seat == request["seat"] else undealt.pop())
        return deck + ([request["card"]] if "card" in request else []) + undealt

    def pop_action(self, seat: int, decision: str) -> Action | None:
        """Remove and return the seat's next action, or None if it has not made that decision."""
        actions = self._actions[seat][decision]
        return actions.pop(0) if actions else None

    def _get_guessed_hand(self, seat: int, guess: Guess) -> list[Card]:
        """Return the seat's guessed hand, after checking it against what is known."""
        knowledge = self._knowledge
        held, size = knowledge.held[seat], knowledge.sizes[seat]
        hand = list(guess.hands.get(seat, held))
        if len(hand) != size:
            raise GuessError(f"Seat {seat} holds {size} cards, but the guess gives it {len(hand)}.")
        if missing := [card for card in held if card not in hand]:
            raise GuessError(f"Seat {seat} is known to hold {' '.join(missing)}.")
        if wrong := [card for card in hand if card not in held + knowledge.unseen]:
            raise GuessError(f"Seat {seat} cannot hold {wrong[0]!r}, which is not an unseen card.")
        return hand

    def _get_undealt_cards(self, hands: list[list[Card]], guess: Guess) -> list[Card]:
        """Return the guessed stock, followed by the unseen cards that the guess leaves out."""
        unseen = self._knowledge.unseen
        if wrong := [card for card in guess.stock if card not in unseen]:
            raise GuessError(f"The stock cannot hold {wrong[0]!r}, which is not an unseen card.")
        placed = Counter(card for cards in (*hands, guess.stock) for card in cards)
        if repeated := [card for card, times in placed.items() if times > 1]:
            raise GuessError(f"The guess has {repeated[0]} in two places.")
        return [*guess.stock, *(card for card in unseen if card not in placed)]

    def _get_dealt_hand(self, seat: int, hand: list[Card]) -> list[Card]:
        """Return the seat's hand as it was before the exchange and the play."""
        passed, received = self._get_exchange(seat)
        cards = hand + self._knowledge.played[seat] + passed
        for card in received:
            cards.remove(card)
        return cards

    def _get_exchange(self, seat: int) -> tuple[list[Card], list[Card]]:
        """Return the cards that the seat is known to have passed, and to have received."""
        request = self._request
        if not self._rules.has_exchange or self._rules.side_of(seat) != request["side"]:
            return [], []
        passed, received = request["passed"], request["received"]
        return (passed, received) if seat == request["seat"] else (received, passed)

    def _get_passed_cards(self, seat: int) -> list[Card]:
        rules, request = self._rules, self._request
        if rules.side_of(seat) == request["side"]:
            return self._get_exchange(seat)[0]
        # The other side's exchange is hidden. Passing the same two cards there and back leaves
        # its hands as they were guessed.
        bidders = [other for other in rules.sides[rules.side_of(seat)] if other in request["blind"]]
        return self._dealt[bidders[0]][:CARDS_EXCHANGED] if bidders else []

    def _get_actions(self, seat: int) -> dict[str, list[Action | None]]:
        request = self._request
        sure, maybe = request["talk"][seat] if "talk" in request else (None, None)
        actions: dict[str, list[Action | None]] = {
            "draw": ["keep"] * len(self._dealt[seat]),
            "blind": ["blind_nil" if seat in request["blind"] else "look"],
            "sure": [sure],
            "maybe": [maybe],
            "nil": ["nil" if request["bids"][seat] == NIL else "no"],
            "bid": [request["bids"][seat]],
            "pass": [*self._get_passed_cards(seat)],
            "play": [*self._knowledge.played[seat]],
        }
        # A request does not record the actions "look" and "no", so only its type shows that the
        # seat has not chosen yet.
        if seat == request["seat"] and request["type"] in ("blind", "nil"):
            actions[request["type"]] = []
        return actions
