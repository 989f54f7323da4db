"""What a reader is told about a game's review: its state, the wait, and the rounds so far."""

from enum import StrEnum

from django.db.models import Min
from msgspec import Struct

from arena.common.exceptions import UserError
from arena.games import lifecycle
from arena.games.models import Game
from arena.jobs.models import Job
from arena.reviews import jobs, limits
from arena.reviews.models import GameReview
from arena.reviews.sources import ReviewSource, get_game_source, get_table_source
from arena.tables.models import Table
from matches.replay import Replay
from matches.review import Review, build_review
from matches.wording import pluralise

MIN_POLL_SECONDS, MAX_POLL_SECONDS = 1.5, 30
# Polls slow down with the reviews in the queue and the rounds to send, so that neither a rush nor
# a long game can occupy the site.
REVIEWS_PER_POLL_SECOND, ROUNDS_PER_POLL_SECOND = 5, 10
FAILED_MESSAGE = (
    "The review failed several times because of a problem in the arena. You can try again, and "
    "the operator can see the error on the status page."
)
NO_WORKER_MESSAGE = "No worker is connected. The review will continue when one connects."
TOURNAMENT_MESSAGE = "A tournament has most of the workers' time, so this takes longer than usual."


class State(StrEnum):
    NONE = "none"
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNAVAILABLE = "unavailable"


class ReviewStatus(Struct):
    """`ReviewStatusSerializer` explains the fields."""

    state: State
    message: str = ""
    rounds_done: int = 0
    round_count: int = 0
    poll_seconds: float = MIN_POLL_SECONDS
    review: Review | None = None
    sign_in_url: str | None = None


def get_status(source: ReviewSource, known_rounds: int = 0) -> ReviewStatus:
    """Return the status. It has the review only if that has more rounds than the reader knows."""
    stored = source.find_review()
    if stored is None:
        reason = limits.get_unavailable_reason()
        return ReviewStatus(State.UNAVAILABLE if reason else State.NONE, reason)
    # Jobs are read before rounds, so that a round that finishes in between is not missed by both.
    status = ReviewStatus(State.DONE) if stored.is_done else _describe_jobs(stored)
    status.round_count, status.rounds_done = stored.round_count, _count_ready_rounds(stored)
    if status.rounds_done == status.round_count:
        status.state, status.message = State.DONE, ""
    if status.rounds_done > known_rounds:
        status.review = _read_review(source, stored, source.read_replay(), status.rounds_done)
    for_size = status.rounds_done / ROUNDS_PER_POLL_SECOND
    status.poll_seconds = min(max(status.poll_seconds, for_size), MAX_POLL_SECONDS)
    return status


def find_finished_review(game: Game, replay: Replay, **kwargs: object) -> Review | None:
    source = get_game_source(game)
    if (stored := source.find_review()) is None or not stored.is_done:
        return None
    return _read_review(source, stored, replay, stored.round_count)


def find_review_so_far(source: Game | Table, **kwargs: object) -> Review | None:
    """Return the rounds that are ready, or None if there are none or the replay is gone."""
    try:
        found = get_game_source(source) if isinstance(source, Game) else get_table_source(source)
        return get_status(found).review
    except UserError:
        return None


def _count_ready_rounds(stored: GameReview) -> int:
    """Count the rounds before the first that is missing. Workers finish them in any order."""
    done = set(stored.rounds.values_list("number", flat=True))
    missing = (index for index, number in enumerate(stored.round_numbers) if number not in done)
    return next(missing, stored.round_count)


def _read_review(
    source: ReviewSource, stored: GameReview, replay: Replay, count: int
) -> Review | None:
    """Return the first rounds, or None if the review has just been deleted."""
    if not (rows := stored.rounds.all()[:count]):
        return None
    first, *others = (row.read() for row in rows)
    first.decisions = [each for each in first.decisions if each.index >= source.first_index]
    return build_review(replay, [first, *others])


def _describe_jobs(stored: GameReview) -> ReviewStatus:
    states = set(jobs.get_jobs(stored).values_list("state", flat=True))
    if Job.State.FAILED in states:
        return ReviewStatus(State.FAILED, FAILED_MESSAGE)
    is_running = Job.State.RUNNING in states
    waiting = jobs.get_jobs().filter(state=Job.State.WAITING)
    first_keys = dict(waiting.values_list("subject").annotate(Min("sort_key")))
    # This is an estimate, since the people at the front of the queue take turns.
    ahead = sum(key < first_keys.get(stored.pk, 0) for key in first_keys.values())
    return ReviewStatus(
        State.RUNNING if is_running or stored.rounds_done else State.QUEUED,
        _explain_wait(0 if is_running else ahead),
        poll_seconds=max(MIN_POLL_SECONDS, len(first_keys) / REVIEWS_PER_POLL_SECOND),
    )


def _explain_wait(ahead: int) -> str:
    if not (has_reviewer := jobs.has_reviewer()):
        return NO_WORKER_MESSAGE if has_reviewer is None else limits.NO_REVIEWER_MESSAGE
    notes = [f"The queue has {pluralise(ahead, 'review')} ahead of this one."] if ahead else []
    if lifecycle.is_tournament_running():
        notes.append(TOURNAMENT_MESSAGE)
    return " ".join(notes)
