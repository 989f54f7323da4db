"""The game at a live table. It follows from a seed and the moves so far, and from nothing else."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Self

from matches import deals, protocol
from matches.clock import Clock
from matches.protocol import Message
from matches.replay import Action, ActionDetail
from spades import Card, Game, Round, Rules

# A seat's requests are numbered from the next id on, as in a match.
HELLO_ID = 1


class TableGame:
    """Deals each round as soon as the one before it ends. `last_round` ends the game early."""

    def __init__(
        self, rules: Rules, clock: Clock, seed: str, board: int, last_round: int | None = None
    ) -> None:
        self.rules = replace(rules, max_rounds=last_round) if last_round else rules
        self.clock, self.seed, self.board = clock, seed, board
        self.game = Game(self.rules, deals.first_dealer(seed, board, rules))
        self.moves: list[Action] = []
        self.rounds: list[Round] = []
        self._round_starts: list[int] = []
        self._deal()

    @property
    def position(self) -> int:
        """The number of moves so far."""
        return len(self.moves)

    @property
    def round(self) -> Round:
        return self.rounds[-1]

    @property
    def due(self) -> int | None:
        """The seat whose turn it is, or None once the game is over."""
        return self.round.due

    def apply(self, action: int | str, ms: int = 0) -> Action:
        """Make a move for the seat that is due. An illegal one raises and changes nothing."""
        round = self.round
        seat, decision, legal = round.due, round.decision, round.legal_actions()
        round.apply(action)
        action = legal[legal.index(action)]  # The engine also takes 3.0 for 3.
        assert seat is not None
        assert decision is not None
        self.moves.append(Action(seat, decision, action, ActionDetail(ms) if ms else None))
        if round.is_over and self.game.outcome() is None:
            self._deal()
        return self.moves[-1]

    def build_request(self) -> Message:
        """Return the bot protocol's request for the seat that is due."""
        seat = self.due
        assert seat is not None
        request_id = HELLO_ID + 1 + sum(move.seat == seat for move in self.moves)
        return protocol.request(request_id, seat, self.round, self.get_bank_ms(seat))

    def get_bank_ms(self, seat: int) -> int:
        timed = (move for move in self.moves if move.detail and move.seat == seat)
        return self.clock.bank_ms - sum(self.clock.overtime(move.ms) for move in timed)

    def get_deck(self, round_number: int) -> list[Card]:
        return deals.deck(self.seed, self.board, round_number, self.rules)

    def get_round_slice(self, round_number: int) -> slice:
        """Return the positions of a round's moves."""
        return slice(*[*self._round_starts, self.position][round_number - 1 : round_number + 1])

    def replay_from(self, position: int) -> Iterator[tuple[int, Action | None, Round]]:
        """Yield each later move with the position and the round just after it. None is a deal.

        The round is changed by the next step, so use it at once.
        """
        for played in self.rounds:
            span = self.get_round_slice(played.number)
            if span.stop <= position:
                continue
            deck, scores, bags = self.get_deck(played.number), played.scores, played.bags
            round = Round(
                self.rules, deck, played.dealer, number=played.number, scores=scores, bags=bags
            )
            if span.start > position:
                yield span.start, None, round
            for reached, move in enumerate(self.moves[span], span.start + 1):
                round.apply(move.action)
                if reached > position:
                    yield reached, move, round

    def copy(self) -> Self:
        copied = copy(self)
        copied.game = self.game.copy()
        copied.moves, copied._round_starts = self.moves.copy(), self._round_starts.copy()
        copied.rounds = [*self.rounds[:-1], copied.game.round]
        return copied

    def _deal(self) -> None:
        self._round_starts.append(self.position)
        self.rounds.append(self.game.deal(self.get_deck(len(self.rounds) + 1)))
