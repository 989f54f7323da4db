"""Matches on this machine's cores, for the commands that need no site."""

import multiprocessing
import os
import select
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Self, cast

from matches import seating
from matches.referee import PlayedGame, play_table
from matches.replay import GameResult, Seat, encode
from matches.settings import MatchSettings, RunnableBot
from matches.stopping import Stopped
from matches.summary import GameSummary
from sandbox import SandboxError, open_sandbox

LOG_END_CHARACTERS = 2000


@dataclass(frozen=True)
class LocalMatch:
    """`replays` and `logs` are folders that exist, for a file per game and per game and seat."""

    terms: MatchSettings
    players: Sequence[RunnableBot]
    boards: range
    replays: Path | None = None
    logs: Path | None = None


@dataclass(frozen=True)
class GameReport:
    """A finished game. Its replay stays where it was played, which keeps memory flat."""

    match: int  # its place among the matches that were asked for
    summary: GameSummary
    seats: list[Seat]
    result: GameResult
    log_ends: list[str]  # per fault, the end of that seat's log


@dataclass(frozen=True)
class _Task:
    index: int
    match: LocalMatch
    table: int


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def game_name(board: int, table: int) -> str:
    return f"board-{board:04}-table-{table}"


class RefereePool:
    """A referee process per core. Make it before any thread is started, since it forks."""

    def __init__(self, sandbox: str, cores: int | None = None) -> None:
        context = multiprocessing.get_context("fork")
        self._pipes: list[Connection] = []
        self._referees = []
        for _ in range(cores or usable_cores()):
            ours, theirs = context.Pipe()
            self._pipes.append(ours)
            referee = context.Process(target=_serve, args=(theirs, self._pipes, sandbox))
            referee.start()
            theirs.close()
            self._referees.append(referee)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """A referee whose pipe closes, also because we were killed, ends its bots and exits."""
        for pipe in self._pipes:
            pipe.close()
        for referee in self._referees:
            referee.join()

    def games(self, matches: Sequence[LocalMatch]) -> Iterator[GameReport]:
        """Play all the matches, and give each game as it ends. To stop early, leave the pool."""
        tasks = deque(_tasks(matches))
        idle = list(self._pipes)
        busy: list[Connection] = []
        while tasks or busy:
            while tasks and idle:
                busy.append(idle.pop())
                with suppress(ConnectionError):  # reading from it will say what is wrong
                    busy[-1].send(tasks.popleft())
            for pipe in cast(list[Connection], wait(busy)):
                try:
                    news = pipe.recv()
                except (EOFError, ConnectionError):
                    raise SandboxError("A referee's process ended in mid-game.") from None
                if isinstance(news, GameReport):
                    yield news
                elif news is None:
                    busy.remove(pipe)
                    idle.append(pipe)
                else:
                    raise news

    def play(
        self,
        matches: Sequence[LocalMatch],
        on_game: Callable[[GameReport, LocalMatch], None] = lambda *_: None,
    ) -> Iterator[tuple[int, list[GameSummary]]]:
        """Play all the matches, and give each as it ends: its place, and its games."""
        games: dict[int, list[GameSummary]] = {}
        for report in self.games(matches):
            match = matches[report.match]
            on_game(report, match)
            games.setdefault(report.match, []).append(report.summary)
            if len(games[report.match]) == len(match.boards) * len(match.terms.rules.sides):
                yield report.match, games.pop(report.match)


def _tasks(matches: Sequence[LocalMatch]) -> Iterator[_Task]:
    """A task is a whole table, since a bot's process is promised all of that table's games."""
    for index, match in enumerate(matches):
        for table in seating.tables(match.terms.rules):
            yield _Task(index, match, table)


def _serve(pipe: Connection, inherited: Sequence[Connection], sandbox_name: str) -> None:
    for other in inherited:
        other.close()
    # The terminal's signals are for the pool's owner. Bots would inherit SIG_IGN, but not this.
    for ending in (signal.SIGINT, signal.SIGHUP):
        signal.signal(ending, lambda *_: None)
    # It is asked every round, and `pipe.poll` is many times slower.
    hangup = select.poll()
    hangup.register(pipe, select.POLLIN)

    def is_dismissed() -> bool:
        return bool(hangup.poll(0))

    with suppress(EOFError, ConnectionError, Stopped):
        task = pipe.recv()
        try:
            with open_sandbox(sandbox_name) as sandbox:
                while True:
                    match = task.match
                    games = play_table(
                        match.terms, match.players, match.boards, task.table, sandbox, is_dismissed
                    )
                    with closing(games):
                        for game in games:
                            pipe.send(_report(task, game))
                    pipe.send(None)
                    task = pipe.recv()
        except (SandboxError, OSError, seating.SeatingError) as error:
            pipe.send(error)


def _report(task: _Task, game: PlayedGame) -> GameReport:
    replay, match = game.replay, task.match
    name = game_name(replay.board, replay.table)
    if match.replays:
        (match.replays / f"{name}.json").write_bytes(encode(replay) + b"\n")
    if match.logs:
        for seat, log in enumerate(game.logs):
            if log:
                (match.logs / f"{name}-seat-{seat}.log").write_bytes(log.encode())
    log_ends = [game.logs[fault.seat][-LOG_END_CHARACTERS:] for fault in replay.result.faults]
    return GameReport(task.index, game.summary, replay.seats, replay.result, log_ends)


# Names from release 0.1, kept for programs that use them.
Match = LocalMatch
Report = GameReport
Pool = RefereePool
