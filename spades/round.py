"""A round: one deal, bid, played and scored."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from spades.cards import Card
from spades.dealing import Hand, deck_from_hands
from spades.decision import Action, Decision
from spades.decision_order import get_decision_order
from spades.determinization import Determinization
from spades.errors import GuessError, IllegalAction
from spades.knowledge import Guess
from spades.play import Play
from spades.rules import Rules
from spades.scoring import ScoreLine, score_side
from spades.state import RoundState
from spades.view import Fields, build_final_view, build_seat_view

if TYPE_CHECKING:  # Bots may run on Python 3.10, which has no Self.
    from typing import Self

PLAY = Play()


class Round(RoundState):
    """A state machine that says whose turn it is, what they decide, and which actions are legal.

    Read its attributes freely, but change them only through `apply` and `play_cards`.
    """

    due: int | None  # The seat whose turn it is, or None once the round is over.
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
        self._turns_left = get_decision_order(rules, dealer)
        self._advance()

    @classmethod
    def from_hands(
        cls,
        rules: Rules,
        hands: Sequence[Hand],
        dealer: int = 0,
        *,
        number: int = 1,
        scores: Sequence[int] | None = None,
        bags: Sequence[int] | None = None,
    ) -> "Self":
        """Begin a round in which each seat holds its hand. With two players, the draw is over."""
        deck = deck_from_hands(rules, hands, dealer)
        round = cls(rules, deck, dealer, number=number, scores=scores, bags=bags)
        while round.decision == "draw":
            round.apply("keep")
        return round

    @classmethod
    def from_request(cls, rules: Rules, request: Fields, guess: Guess) -> "Self":
        """Build the full round in which this request is sent, if the guess is right."""
        determinization = Determinization(rules, request, guess)
        round = cls(
            rules,
            determinization.build_deck(),
            request["dealer"],
            number=request["round"],
            scores=request["scores"],
            bags=request["bags"],
        )
        while (seat := round.due) is not None:
            if (action := determinization.pop_action(seat, round._decision.name)) is None:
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
        """The type of the next decision, or None once the round is over.

        It is "draw", "blind", "sure", "maybe", "nil", "bid", "pass" or "play".
        """
        return None if self.due is None else self._decision.name

    def legal_actions(self) -> list[Action]:
        """Return the legal actions in the protocol's order. A finished round has none."""
        return list(self._legal)

    def apply(self, action: Action) -> None:
        """Take an action for the seat `due`. An illegal one raises and changes nothing."""
        seat, legal = self.due, self._legal
        if seat is None:
            raise IllegalAction("The round is over: its last trick has been played.")
        if action not in legal or isinstance(action, bool):
            raise IllegalAction(self._decision.explain_illegal(self, seat, action))
        # Store the engine's own value, because the caller's may be 3.0 or a NumPy number.
        self._decision.apply(self, seat, legal[legal.index(action)])
        self._advance()

    def play_cards(self, cards: Iterable[Card]) -> list[int]:
        """Apply each card in turn, and return the seat that played each.

        An illegal card raises IllegalAction, and the cards before it stay played.
        """
        if self.decision != PLAY.name:
            raise IllegalAction("Cards are played after the bidding, until the round is over.")
        try:
            return PLAY.apply_all(self, self._get_seat_to_play(), cards)
        finally:
            self._advance()

    def score_lines(self) -> list[ScoreLine]:
        """Return each side's score for the finished round."""
        if not self.is_over:
            raise IllegalAction("A round is scored only after its last trick.")
        return [
            score_side(self.rules, side, self.bids, self.tricks, self.blind, bags)
            for side, bags in enumerate(self.bags)
        ]

    def view(self, seat: int) -> Fields:
        """Return all that the seat may see now, as the fields of a request.

        Views share the items of `history`, so do not change those.
        """
        return build_seat_view(self, seat, self._decision.name if seat == self.due else None)

    def request(self) -> Fields:
        """Return the request for the seat `due`, without the referee's `id` and `bank_ms`.

        It shares nothing with the round, so the caller may change it.
        """
        if self.due is None:
            raise IllegalAction("The round is over, so there is no request.")
        view = self.view(self.due) | {"history": [trick.to_dict() for trick in self.history]}
        return {"type": self.decision, "legal": self.legal_actions(), **view}

    def final_view(self) -> Fields:
        """Return what every seat is told about the finished round: the fields of `round_end`."""
        return build_final_view(self, self.score_lines())

    def _advance(self) -> None:
        """Move on to the next decision that is asked, or else to the next card."""
        while self._turns_left:
            (seat, decision), self._turns_left = self._turns_left[0], self._turns_left[1:]
            if decision.is_asked(self, seat):
                break
        else:
            seat, decision = self._get_seat_to_play(), PLAY
        self._decision = decision
        self._legal = decision.legal_actions(self, seat)
        self.due = seat if self._legal else None

    def _get_seat_to_play(self) -> int:
        return (self.leader + len(self.trick)) % self.rules.seats
