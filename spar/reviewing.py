"""Computes the reviews that are not yet stored, a round at a time on each core."""

import multiprocessing
import os
import sys
from collections.abc import Collection, Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import closing
from threading import Thread
from typing import NamedTuple

from matches.local import MAX_WINDOWS_REFEREES, usable_cores
from matches.replay import Replay
from matches.review import RoundReview
from matches.review.files import ReviewStore
from matches.signals import delay_stop_signals, hold_ctrl_c_in_children, leave_signals_to_parent
from matches.wording import pluralise
from spar.errors import CommandError, UsageError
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
        for game in games
        for number, seats in store.find_missing(game.replay, game.seats, effort).items()
    ]
    if not tasks:
        return None
    cores = min(cores or usable_cores(), len(tasks))
    if sys.platform == "win32":
        cores = min(cores, MAX_WINDOWS_REFEREES)
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    _say(f"Reviewing {pluralise(len(tasks), 'round')} on {pluralise(cores, 'core')}.")
    done, are_saved = 0, True
    try:
        with show_progress("rounds", len(tasks)) as bar, closing(_run(tasks, cores)) as results:
            for task, review in results:
                with delay_stop_signals():
                    are_saved &= _save(store, task, review, warn=are_saved)
                    done += 1
                bar.advance()
    except (KeyboardInterrupt, SystemExit) as interruption:
        hint = " They are saved. Run the same command to continue." if done and are_saved else ""
        _say(f"Stopped after {done:,} of {pluralise(len(tasks), 'round')}.{hint}")
        return interruption
    return None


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


def _run(tasks: Sequence[_Task], cores: int) -> Generator[tuple[_Task, RoundReview], None, None]:
    if cores == 1:
        yield from ((task, _review(task)) for task in tasks)
        return
    # The progress bar has a thread, so forking is not safe.
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _prepare_process)
    others = set(multiprocessing.active_children())
    try:
        with hold_ctrl_c_in_children():
            futures = {pool.submit(_review, task): task for task in tasks}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    except BrokenExecutor:
        raise CommandError(
            "A process ended during the review, perhaps for lack of memory. To continue, run the "
            "command again with fewer --cores."
        ) from None
    finally:
        # Otherwise the pool would wait for the rounds that have begun.
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        pool.shutdown()


def _prepare_process() -> None:
    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    leave_signals_to_parent()
    Thread(target=exit_with_parent, daemon=True).start()


def _review(task: _Task) -> RoundReview:
    # NumPy reads the number of threads when it is imported.
    from matches.review.analysis import review_round

    return review_round(task.replay, task.round, task.seats, effort=task.effort)
