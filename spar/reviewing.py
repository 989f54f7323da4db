"""Computes the reviews that are not yet stored, a round at a time on each core."""

import multiprocessing
import os
import sys
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import NamedTuple, cast

from matches.local import CAN_FORK, MAX_WINDOWS_REFEREES, usable_cores
from matches.replay import Replay
from matches.review import RoundReview, game_digest
from matches.review.files import ReviewStore
from matches.signals import delay_stop_signals, hold_ctrl_c_in_children, leave_signals_to_parent
from matches.wording import pluralise
from spar.errors import CommandError, UsageError
from spar.extras import require_extra
from spar.output import escape
from spar.progress import show_progress

# They are all held in memory, and would take a core most of a day.
MAX_GAMES = 2000
# The matrices are small, so BLAS's own threads would only fight over the cores.
_THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class GameToReview(NamedTuple):
    file: str
    replay: Replay
    seats: Collection[int]


class _Task(NamedTuple):
    replay: Replay
    round: int
    seats: list[int]
    effort: float


def check_game_count(count: int) -> None:
    if count > MAX_GAMES:
        raise UsageError(
            f"At most {MAX_GAMES:,} games can be reviewed at once. Give fewer: a few dozen are "
            "enough to show a bot's habits."
        )


def compute_reviews(
    games: Sequence[GameToReview], store: ReviewStore, effort: float, cores: int | None
) -> BaseException | None:
    """Add what the store lacks. If a signal stops that, return its exception to raise later."""
    tasks = [
        _Task(game.replay, number, seats, effort)
        for game in _merge_repeats(games)
        for number, seats in store.find_missing(game.replay, game.seats, effort).items()
    ]
    if not tasks:
        return None
    require_extra("review")
    cores = min(cores or usable_cores(), len(tasks))
    if sys.platform == "win32":
        cores = min(cores, MAX_WINDOWS_REFEREES)
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    _say(f"Reviewing {pluralise(len(tasks), 'round')} on {pluralise(cores, 'core')}.")
    done, are_saved = 0, True
    try:
        # The processes are forked before the progress bar starts its thread.
        with (
            _start_processes(cores if cores > 1 else 0) as pipes,
            show_progress("rounds", len(tasks)) as bar,
        ):
            for task, review in _run(tasks, pipes):
                with delay_stop_signals():
                    are_saved &= _save(store, task, review, warn=are_saved)
                    done += 1
                bar.advance()
    except (KeyboardInterrupt, SystemExit) as interruption:
        hint = " They are saved. Run the same command to continue." if done and are_saved else ""
        _say(f"Stopped after {done:,} of {pluralise(len(tasks), 'round')}.{hint}")
        return interruption
    return None


def _merge_repeats(games: Sequence[GameToReview]) -> list[GameToReview]:
    """Bots that play alike, such as two versions of one, often make the same game twice."""
    merged: dict[str, GameToReview] = {}
    for game in games:
        first = merged.get(digest := game_digest(game.replay), game)
        merged[digest] = first._replace(seats=sorted({*first.seats, *game.seats}))
    return [*merged.values()]


def _save(store: ReviewStore, task: _Task, review: RoundReview, warn: bool) -> bool:
    try:
        store.add(task.replay, review, task.seats, task.effort)
    except OSError as error:
        if warn:
            _say(
                f"Warning: reviews cannot be saved in {store.folder}: {error.strerror}. To keep "
                "them, set XDG_CACHE_HOME to a folder that you can write to."
            )
        return False
    return True


def _say(message: str) -> None:
    print(escape(message), file=sys.stderr)


@contextmanager
def _start_processes(count: int) -> Iterator[list[Connection]]:
    """Yield a pipe to each process. ProcessPoolExecutor could not stop a round that has begun."""
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    pipes: list[Connection] = []
    processes = []
    try:
        for _ in range(count):
            parent_end, child_end = context.Pipe()
            pipes.append(parent_end)
            arguments = (child_end, pipes if CAN_FORK else [])
            process = context.Process(target=_serve, args=arguments)  # type: ignore[attr-defined]
            with hold_ctrl_c_in_children():
                process.start()
                child_end.close()
                processes.append(process)
        yield pipes
    finally:
        for process in processes:
            process.kill()
            process.join()
        for pipe in pipes:
            pipe.close()


def _run(tasks: Sequence[_Task], pipes: list[Connection]) -> Iterator[tuple[_Task, RoundReview]]:
    """Yield each task with its result, in any order. With no pipes, this process does the work."""
    if not pipes:
        yield from ((task, _review(task)) for task in tasks)
        return
    waiting, idle, busy = deque(tasks), [*pipes], dict[Connection, _Task]()
    try:
        while waiting or busy:
            while waiting and idle:
                busy[pipe := idle.pop()] = waiting.popleft()
                pipe.send(busy[pipe])
            for pipe in cast(list[Connection], wait(busy)):
                yield busy.pop(pipe), pipe.recv()
                idle.append(pipe)
    except (EOFError, ConnectionError):
        raise CommandError(
            "A process ended during the review. To continue, run the command again. If memory is "
            "short, lower --cores."
        ) from None


def _serve(pipe: Connection, inherited: Sequence[Connection]) -> None:
    """Review rounds until the pipe closes, which it does even if the command is killed."""
    for other in inherited:
        other.close()
    leave_signals_to_parent()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_review(pipe.recv()))


def _review(task: _Task) -> RoundReview:
    # NumPy reads the number of threads when it is imported.
    from matches.review.analysis import review_round

    return review_round(task.replay, task.round, task.seats, effort=task.effort)
