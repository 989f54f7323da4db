"""A game: rounds until a side wins."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from spades.cards import Card
from spades.decision import Action
from spades.errors import IllegalAction, short_repr
from spades.outcome import Outcome, outcome_of
from spades.round import Round
from spades.rules import Rules
from spades.scoring import ScoreLine

if TYPE_CHECKING:  # Bots may run on Python 3.10, which has no Self.
    from typing import Self

ScoreSheet = tuple[tuple[ScoreLine, ...], ...]


class RoundResult(NamedTuple):
    """What each seat bid and took in a finished round."""

    bids: tuple[int | None, ...]  # In team bidding, a seat whose partner bid for it has None.
    tricks: tuple[int, ...]
    blind: tuple[int, ...]  # The seats that bid blind nil.


class Game:
    """Keeps the score from round to round. The caller supplies each deck, so nothing is random."""

    def __init__(self, rules: Rules, first_dealer: int = 0) -> None:
        self.rules = rules
        self.first_dealer = _validate_seat(rules, first_dealer)
        self.forfeited: tuple[int, ...] = ()  # Seats, the earliest first.
        self._round: Round | None = None
        self._sheet: ScoreSheet = ()
        self._results: tuple[RoundResult, ...] = ()
        self._scores = self._bags = (0,) * len(rules.sides)
        self._outcome: Outcome | None = None

    @property
    def round(self) -> Round:
        """The round being played, or the one that has just finished."""
        if self._round is None:
            raise IllegalAction("No round has been dealt yet.")
        return self._round

    @property
    def sheet(self) -> ScoreSheet:
        """The score sheet: for each finished round, each side's score line."""
        self._score_finished_round()
        return self._sheet

    @property
    def round_results(self) -> tuple[RoundResult, ...]:
        """For each finished round, each seat's bid and tricks."""
        self._score_finished_round()
        return self._results

    @property
    def scores(self) -> tuple[int, ...]:
        self._score_finished_round()
        return self._scores

    @property
    def bags(self) -> tuple[int, ...]:
        self._score_finished_round()
        return self._bags

    def outcome(self) -> Outcome | None:
        """Return the result of the game, or None until it is over."""
        self._score_finished_round()
        return self._outcome

    def deal(self, deck: Sequence[Card]) -> Round:
        """Begin the next round with this deck, top card first."""
        self._check_not_over()
        if self._round is not None and not self._round.is_over:
            raise IllegalAction("The current round must be finished before the next is dealt.")
        played = len(self.sheet)
        dealer = (self.first_dealer + played) % self.rules.seats
        self._round = Round(
            self.rules, deck, dealer, number=played + 1, scores=self.scores, bags=self.bags
        )
        return self._round

    def apply(self, action: Action) -> None:
        """Take an action for the seat whose turn it is."""
        self._check_not_over()
        self.round.apply(action)

    def forfeit(self, seat: int) -> None:
        """Record a seat's fault. Its side then ranks below every side that faults later or never.

        If the game goes on, the caller plays the first legal action for that seat.
        """
        self._check_not_over()
        if _validate_seat(self.rules, seat) in self.forfeited:
            raise IllegalAction(f"Seat {seat} has already forfeited this game.")
        self.forfeited += (seat,)
        self._update_outcome()

    def copy(self) -> "Self":
        """Return an independent copy, on which actions can be tried."""
        copied = object.__new__(type(self))
        vars(copied).update(vars(self), _round=self._round and self._round.copy())
        return copied

    def _score_finished_round(self) -> None:
        # This is done on demand, because callers may finish a round through `Round.apply`
        # without the game being told.
        round = self._round
        if round is not None and round.due is None and len(self._sheet) < round.number:
            lines = tuple(round.score_lines())
            self._sheet += (lines,)
            blind = tuple(sorted(round.blind))
            self._results += (RoundResult(tuple(round.bids), tuple(round.tricks), blind),)
            self._scores = tuple(
                round.scores[side] + line.points for side, line in enumerate(lines)
            )
            self._bags = tuple(line.bags_after for line in lines)
            self._update_outcome()

    def _update_outcome(self) -> None:
        faulted = [self.rules.side_of(seat) for seat in self.forfeited]
        self._outcome = outcome_of(self.rules, self._scores, len(self._sheet), faulted)

    def _check_not_over(self) -> None:
        if self.outcome() is not None:
            raise IllegalAction("The game is over.")


def _validate_seat(rules: Rules, seat: int) -> int:
    if seat not in range(rules.seats):
        raise IllegalAction(
            f"A seat must be a number from 0 to {rules.seats - 1}, not {short_repr(seat)}."
        )
    return seat
