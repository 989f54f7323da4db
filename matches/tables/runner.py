"""Runs one table job: plays the bots' turns, and waits while it is a person's turn.

The worker keeps its own copy of the game, so that the turns of several bots in a row cost one
request. The site checks each move, and its copy is the one that counts.
"""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from queue import Empty, SimpleQueue

from matches import protocol
from matches.replay import GameResult
from matches.stopping import make_stop_check
from matches.tables.bots import TableBots
from matches.tables.game import TableGame
from matches.tables.messages import Move, TableReport, TableUpdate
from matches.worker.job_runner import JobRunner
from matches.worker.protocol import TableJobSpec
from spades import Rules

# Moves that are ready are reported after this long, so that they do not wait for the next bot.
REPORT_AFTER_SECONDS = 0.1
# How often an idle table looks for bots that use the processor, and whether it must stop.
WATCH_SECONDS = 0.5


class TableRunner:
    """`deliver` may be called from any thread. `send` posts a report and returns the answer."""

    def __init__(
        self, spec: TableJobSpec, runner: JobRunner, send: Callable[[TableReport], TableUpdate]
    ) -> None:
        self._send = send
        self._bots = TableBots(spec, runner, make_stop_check(runner.should_stop))
        rules = Rules.from_dict(spec.rules)
        self._game = TableGame(rules, spec.clock, spec.seed, spec.board, spec.last_round)
        self._rounds_told = 0
        self._latest = TableUpdate(-1, 0, [], [], hint_wanted=False)
        self._inbox: SimpleQueue[TableUpdate] = SimpleQueue()
        self._lock = threading.Lock()
        # The version and position of the newest update that has arrived, applied or not.
        self.received = (0, 0)

    def deliver(self, update: TableUpdate) -> None:
        self._note_arrival(update)
        self._inbox.put(update)

    def run(self) -> None:
        """Play until the game is over. Raises Stopped if the job must end before that."""
        with closing(self._bots):
            self._apply(self._inbox.get())
            if self._game.due is not None:
                self._bots.start()
            while self._game.due is not None:
                if not self._act():
                    self._wait_for_update()
            self._end_game()

    def _act(self) -> bool:
        """Do what the table is waiting for and report it. Return False if there was nothing."""
        report = TableReport(self._game.position)
        seat = self._game.due
        assert seat is not None
        if self._bots.is_seated(seat):
            report.moves = self._play_seated_bots()
        elif seat in self._latest.stand_in_seats:
            # The person may be back already, so no bot sees this move before the site accepts it.
            report.moves = [Move(self._bots.ask_stand_in(seat, self._game.build_request()))]
        elif self._latest.hint_wanted:
            report.hint = self._bots.ask_stand_in(seat, self._game.build_request())
        report.faults = self._bots.take_faults()
        if not report.moves and not report.faults and report.hint is None:
            return False
        report.logs = self._bots.take_logs()
        answer = self._send(report)
        self._note_arrival(answer)
        self._apply(answer)
        return True

    def _play_seated_bots(self) -> list[Move]:
        moves: list[Move] = []
        report_at = time.monotonic() + REPORT_AFTER_SECONDS
        while (seat := self._game.due) is not None and self._bots.is_seated(seat):
            if (move := self._bots.ask(seat, self._game.build_request())) is None:
                break
            self._game.apply(move.action, move.ms)
            self._tell_finished_rounds()
            moves.append(move)
            if time.monotonic() > report_at:
                break
        return moves

    def _wait_for_update(self) -> None:
        self._bots.watch()
        try:
            self._apply(self._inbox.get(timeout=WATCH_SECONDS))
        except Empty:
            return

    def _apply(self, update: TableUpdate) -> None:
        if update.version < self._latest.version:
            return
        self._latest = update
        known = self._game.position - update.start
        if known > len(update.moves):
            raise RuntimeError("The site did not accept the moves of this table's bots.")
        for seat in update.stand_in_seats:
            self._bots.unseat(seat)
        for move in update.moves[known:]:
            self._game.apply(move.action, move.ms)
        self._tell_finished_rounds()

    def _tell_finished_rounds(self) -> None:
        for round in self._game.rounds[self._rounds_told :]:
            if round.is_over:
                self._bots.tell(protocol.round_end(round))
                self._rounds_told += 1

    def _end_game(self) -> None:
        outcome = self._game.game.outcome()
        assert outcome is not None
        result = GameResult(list(outcome.scores), list(outcome.ranks), outcome.reason, [])
        self._bots.end_game(protocol.game_end(result))
        self._send(TableReport(self._game.position, logs=self._bots.take_logs(), is_last=True))

    def _note_arrival(self, update: TableUpdate) -> None:
        with self._lock:
            self.received = max(self.received, (update.version, update.start + len(update.moves)))
