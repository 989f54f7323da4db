"""Plays matches on this machine's cores, for the commands that do not use a site."""

import math
import multiprocessing
import os
import select
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Self, cast

from matches import seating
from matches.referee import PlayedGame, play_table
from matches.replay import GameResult, Seat, encode
from matches.settings import MatchSettings, RunnableBot
from matches.signals import hold_ctrl_c_in_children, leave_signals_to_parent
from matches.stopping import Stopped
from matches.summary import GameSummary
from sandbox import SandboxError, open_sandbox

LOG_END_CHARACTERS = 2000
# Windows cannot fork, and macOS's own libraries may crash in a forked process.
CAN_FORK = sys.platform == "linux"
# Windows can wait for at most 63 pipes at once.
MAX_WINDOWS_REFEREES = 60


@dataclass(frozen=True)
class LocalMatch:
    """A match to play.

    `replays` and `logs` are existing folders. They get a file for each game, and for each seat
    that logged something in a game.
    """

    terms: MatchSettings
    players: Sequence[RunnableBot]
    boards: range
    replays: Path | None = None
    logs: Path | None = None


@dataclass(frozen=True)
class GameReport:
    """A finished game. It leaves out the replay, so that a long match needs little memory."""

    match: int  # Its match's index in the list that was given to the pool.
    summary: GameSummary
    seats: list[Seat]
    result: GameResult
    log_ends: list[str]  # For each fault, the end of that seat's log.
    # Its replay and logs, if they are wanted and have not been saved yet.
    unsaved_files: Mapping[Path, bytes] = field(default_factory=dict)

    def save_files(self) -> None:
        for path, data in self.unsaved_files.items():
            if data:
                path.write_bytes(data)
            else:
                # An earlier match's log would be taken for this game's.
                path.unlink(missing_ok=True)


@dataclass(frozen=True)
class _TableTask:
    index: int
    match: LocalMatch
    table: int
    saves_files: bool = True
    # Whether the referee waits for a message before each game but the first.
    takes_turns: bool = False


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def game_name(board: int, table: int) -> str:
    return f"board-{board:04}-table-{table}"


class RefereePool:
    """Referee processes, which play one game per core at a time.

    On Linux it forks, so create it, and call `boards`, before starting a thread.
    """

    def __init__(self, sandbox: str, cores: int | None = None) -> None:
        self._sandbox = sandbox
        self._size = cores or usable_cores()
        if sys.platform == "win32":
            self._size = min(self._size, MAX_WINDOWS_REFEREES)
        self._pipes: list[Connection] = []
        self._referees: list[BaseProcess] = []
        try:
            self._start_referees(self._size if CAN_FORK else 0)
        except BaseException:
            self.__exit__()
            raise

    def _start_referees(self, wanted: int) -> None:
        context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
        while len(self._referees) < wanted:
            parent_end, child_end = context.Pipe()
            self._pipes.append(parent_end)
            arguments = (child_end, self._pipes if CAN_FORK else [], self._sandbox)
            referee = context.Process(target=_run_referee, args=arguments)  # type: ignore[attr-defined]
            with hold_ctrl_c_in_children():
                referee.start()
                child_end.close()
                self._referees.append(referee)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Close the pipes. Whenever a referee's pipe closes, it kills its bots and exits."""
        for pipe in self._pipes:
            pipe.close()
        for referee in self._referees:
            referee.join()

    def games(self, matches: Sequence[LocalMatch]) -> Iterator[GameReport]:
        """Play the matches and yield each game as it ends. To stop early, exit the pool."""
        return self._play_in_any_order(list(_make_tasks(matches)))

    def boards(self, match: LocalMatch, use_all_cores: bool = False) -> Iterator[list[GameReport]]:
        """Play a match, and yield the games of each board, in board order.

        The tables advance together even on one core, so little is lost by exiting the pool early.
        The caller saves each game's files, so that a board is either kept whole or not at all.

        A bot's process plays all the games of its table, which limits a match to a core per table.
        With `use_all_cores`, further cores get copies of the tables, and the copies take turns
        at the boards.
        """
        tables = seating.tables(match.terms.rules)
        copies = math.ceil(self._size / len(tables)) if use_all_cores else 1
        parts = [match.boards[first::copies] for first in range(min(copies, len(match.boards)))]
        takes_turns = len(parts) * len(tables) > self._size
        tasks = [
            _TableTask(0, replace(match, boards=part), table, False, takes_turns)
            for part in parts
            for table in tables
        ]
        self._start_referees(len(tasks))
        games = self._play_in_turns(tasks) if takes_turns else self._play_in_any_order(tasks)
        return _group_by_board(games, match.boards, len(tables))

    def _play_in_any_order(self, all_tasks: Sequence[_TableTask]) -> Iterator[GameReport]:
        tasks = deque(all_tasks)
        # Starting a process without a fork is slow, so only those that get a task are started.
        self._start_referees(min(len(tasks), self._size))
        idle = self._pipes[: self._size]
        busy: list[Connection] = []
        while tasks or busy:
            while tasks and idle:
                busy.append(idle.pop())
                _send(busy[-1], tasks.popleft())
            for pipe in cast(list[Connection], wait(busy)):
                if report := _receive(pipe):
                    yield report
                else:
                    busy.remove(pipe)
                    idle.append(pipe)

    def _play_in_turns(self, tasks: Sequence[_TableTask]) -> Iterator[GameReport]:
        """Give each task its own referee, and each free core to the one at the earliest board."""
        task_of = dict(zip(self._pipes, tasks, strict=False))
        boards_left = {pipe: task.match.boards for pipe, task in task_of.items()}
        idle, busy = list(task_of), list[Connection]()
        report = None
        while idle or busy:
            idle.sort(key=lambda pipe: boards_left[pipe][0])
            while idle and len(busy) < self._size:
                busy.append(pipe := idle.pop(0))
                is_first = boards_left[pipe] == task_of[pipe].match.boards
                _send(pipe, task_of[pipe] if is_first else None)
            # The last game is passed on only now, so that no core waits for the caller.
            if report:
                yield report
            pipe = cast(Connection, wait(busy)[0])
            report = _receive(pipe)
            boards_left[pipe] = boards_left[pipe][1:]
            if boards_left[pipe]:
                idle.append(pipe)
            if boards_left[pipe] or not report:
                busy.remove(pipe)

    def play(
        self,
        matches: Sequence[LocalMatch],
        on_game: Callable[[GameReport, LocalMatch], None] = lambda *_: None,
    ) -> Iterator[tuple[int, list[GameSummary]]]:
        """Play the matches, and yield each one's index and games as it ends."""
        games: dict[int, list[GameSummary]] = {}
        for report in self.games(matches):
            match = matches[report.match]
            on_game(report, match)
            games.setdefault(report.match, []).append(report.summary)
            if len(games[report.match]) == len(match.boards) * len(match.terms.rules.sides):
                yield report.match, games.pop(report.match)


def _send(pipe: Connection, task: _TableTask | None) -> None:
    with suppress(ConnectionError):  # `_receive` reports a dead referee.
        pipe.send(task)


def _receive(pipe: Connection) -> GameReport | None:
    """Return a referee's next game, or None once it has finished its task."""
    try:
        message: GameReport | Exception | None = pipe.recv()
    except (EOFError, ConnectionError):
        raise SandboxError("A referee process ended during a game.") from None
    if isinstance(message, Exception):
        raise message
    return message


def _group_by_board(
    games: Iterable[GameReport], boards: range, tables: int
) -> Iterator[list[GameReport]]:
    """Yield complete boards in order. Short games finish first, which would bias the sample."""
    waiting: dict[int, list[GameReport]] = {}
    for game in games:
        waiting.setdefault(game.summary.board, []).append(game)
        while boards and len(waiting.get(boards[0], ())) == tables:
            yield sorted(waiting.pop(boards[0]), key=lambda game: game.summary.table)
            boards = boards[1:]


def _make_tasks(matches: Sequence[LocalMatch]) -> Iterator[_TableTask]:
    """Yield one task per table, because a bot's process plays all the games of its table."""
    for index, match in enumerate(matches):
        for table in seating.tables(match.terms.rules):
            yield _TableTask(index, match, table)


def _make_hangup_check(pipe: Connection) -> Callable[[], bool]:
    if sys.platform == "win32":
        # Once the pipe is closed, this raises BrokenPipeError, which also ends the referee.
        return pipe.poll
    # This is checked every round, and `pipe.poll` is many times slower than `select.poll`.
    hangup = select.poll()
    hangup.register(pipe, select.POLLIN)
    return lambda: bool(hangup.poll(0))


def _run_referee(pipe: Connection, inherited: Sequence[Connection], sandbox_name: str) -> None:
    """Run a referee process. For each task it sends a report per game, and then None."""
    for other in inherited:
        other.close()
    leave_signals_to_parent()
    is_pipe_closed = _make_hangup_check(pipe)
    with suppress(EOFError, ConnectionError, Stopped):
        task = pipe.recv()
        try:
            with open_sandbox(sandbox_name) as sandbox:
                while True:
                    match = task.match
                    games = play_table(
                        match.terms,
                        match.players,
                        match.boards,
                        task.table,
                        sandbox,
                        is_pipe_closed,
                    )
                    with closing(games):
                        for game in games:
                            pipe.send(_make_report(task, game))
                            if task.takes_turns and game.replay.board != match.boards[-1]:
                                pipe.recv()
                    pipe.send(None)
                    task = pipe.recv()
        except (SandboxError, OSError, seating.SeatingError) as error:
            pipe.send(error)


def _make_report(task: _TableTask, game: PlayedGame) -> GameReport:
    replay, match = game.replay, task.match
    name = game_name(replay.board, replay.table)
    files = {}
    if match.replays:
        files[match.replays / f"{name}.json"] = encode(replay) + b"\n"
    if match.logs:
        for seat, log in enumerate(game.logs):
            files[match.logs / f"{name}-seat-{seat}.log"] = log.encode()
    log_ends = [game.logs[fault.seat][-LOG_END_CHARACTERS:] for fault in replay.result.faults]
    report = GameReport(task.index, game.summary, replay.seats, replay.result, log_ends, files)
    if task.saves_files:
        report.save_files()
        return replace(report, unsaved_files={})
    return report


# Names from release 0.1, kept for programs that use them.
Match = LocalMatch
Report = GameReport
Pool = RefereePool
