"""A round: one deal, bid and played out."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from spades.cards import Card
from spades.decision import Action, Decision
from spades.decision_order import get_decision_order
from spades.determinization import Determinization
from spades.errors import GuessError, IllegalAction
from spades.knowledge import Guess
from spades.play import Play
from spades.rules import Rules
from spades.scoring import ScoreLine, score_side
from spades.state import RoundState
from spades.view import Fields, build_seat_view, final_view

PLAY = Play()


class Round(RoundState):
    """A state machine that says who is due, for which decision, and what is legal.

    Read its attributes freely, and change them only through `apply` and `play_cards`.
    """

    due: int | None  # The seat to act, or None once the round is over.
    _decision: Decision[Any]
    _legal: Sequence[Action]

    def __init__(
        self,
        rules: Rules,
        deck: Sequence[Card],
        dealer: int = 0,
        *,
        number: int = 1,
        scores: Sequence[int] | None = None,
        bags: Sequence[int] | None = None,
    ) -> None:
        zeros = [0] * len(rules.sides)
        super().__init__(rules, deck, dealer, number, scores or zeros, bags or zeros)
        self._agenda = get_decision_order(rules, dealer)
        self._ask_next()

    @classmethod
    def from_request(cls, rules: Rules, request: Fields, guess: Guess) -> Self:
        """The whole round in which this request is due, supposing that the guess is right."""
        story = Determinization(rules, request, guess)
        standing = {"scores": request["scores"], "bags": request["bags"]}
        round = cls(rules, story.deck(), request["dealer"], number=request["round"], **standing)
        while (seat := round.due) is not None:
            if (action := story.next_answer(seat, round._decision.name)) is None:
                break
            try:
                round.apply(action)
            except IllegalAction as error:
                raise GuessError(f"Seat {seat} could not have chosen {action}. {error}") from None
        if (round.due, round.decision) != (request["seat"], request["type"]):
            raise GuessError("No round under these rules leads to this request.")
        return round

    @property
    def is_over(self) -> bool:
        return self.due is None

    @property
    def decision(self) -> str | None:
        """What the due seat decides: "draw", "blind", "sure", "maybe", "nil", "bid", "pass" or
        "play". None once the round is over."""
        return None if self.due is None else self._decision.name

    def legal_actions(self) -> list[Action]:
        """In the protocol's order. Empty only once the round is over."""
        return list(self._legal)

    def apply(self, action: Action) -> None:
        """Act for the due seat. An illegal action raises and changes nothing."""
        seat, legal = self.due, self._legal
        if seat is None:
            raise IllegalAction("The round is over: its last trick has been played.")
        if action not in legal or isinstance(action, bool):
            raise IllegalAction(self._decision.explain_illegal(self, seat, action))
        # Keep our own spelling of the action, where the caller's is 3.0 or a NumPy value.
        self._decision.apply(self, seat, legal[legal.index(action)])
        self._ask_next()

    def play_cards(self, cards: Iterable[Card]) -> list[int]:
        """Apply each card in turn, and return the seat that played each.

        An illegal card raises IllegalAction, and the cards before it stay played.
        """
        if self.decision != PLAY.name:
            raise IllegalAction("Cards are played after the bidding, until the round is over.")
        seats = []
        for card in cards:
            seats.append(self._get_seat_to_play())
            self.apply(card)
        return seats

    def score_lines(self) -> list[ScoreLine]:
        """What the finished round is worth to each side."""
        if not self.is_over:
            raise IllegalAction("A round is scored only after its last trick.")
        return [
            score_side(self.rules, side, self.bids, self.tricks, self.blind, bags)
            for side, bags in enumerate(self.bags)
        ]

    def view(self, seat: int) -> Fields:
        """All that the seat may know now, as the fields of a request.

        Views share the entries of `history`, so leave those as they are.
        """
        return build_seat_view(self, seat, self._decision.name if seat == self.due else None)

    def request(self) -> Fields:
        """What the due seat is sent, but for the referee's `id` and `bank_ms`. Yours to change."""
        if self.due is None:
            raise IllegalAction("The round is over, so nobody is asked anything.")
        view = self.view(self.due) | {"history": [trick.to_dict() for trick in self.history]}
        return {"type": self.decision, "legal": self.legal_actions(), **view}

    def final_view(self) -> Fields:
        """What every seat is told of the finished round, as the fields of `round_end`."""
        return final_view(self, self.score_lines())

    def _ask_next(self) -> None:
        while self._agenda:
            (seat, decision), self._agenda = self._agenda[0], self._agenda[1:]
            if decision.is_asked(self, seat):
                break
        else:
            seat, decision = self._get_seat_to_play(), PLAY
        self._decision = decision
        self._legal = decision.legal(self, seat)
        self.due = seat if self._legal else None

    def _get_seat_to_play(self) -> int:
        return (self.leader + len(self.trick)) % self.rules.seats
