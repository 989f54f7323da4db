"""A review's jobs. Each is one round, so workers share a review and nothing urgent waits long."""

import time
import zlib

from django.conf import settings
from django.db.models import QuerySet

from arena.jobs import fair_share, queue
from arena.jobs.models import Job, Priority, Worker
from arena.reviews.models import GameReview
from arena.tables.players import Player
from matches.worker.protocol import REVIEW_JOB

ROUND_SECONDS = 3
# Every claim reads the whole queue, so a long game has only this many of its rounds in it.
ROUNDS_QUEUED = 16
# Each round is sorted as if it were asked for this much later than the one before. So in a rush
# everyone gets a first round to study, and a long game does not hold up its reader's next one.
ROUND_DELAY_SECONDS = 20
# Anyone can become a new guest, so all guests together get the share of at most this many users.
GUEST_ACCOUNTS = 8


def queue_first_rounds(review: GameReview, player: Player) -> None:
    if player.user:
        account = fair_share.get_account_name(Priority.REVIEW, player.user.pk)
    else:
        group = zlib.crc32(player.address.encode()) % GUEST_ACCOUNTS
        account = f"{fair_share.REVIEWS}/guests:{group}"
    now = time.time()
    Job.objects.bulk_create(
        _build_job(review, number, account, now + index * ROUND_DELAY_SECONDS)
        for index, number in enumerate(review.round_numbers[:ROUNDS_QUEUED])
    )


def queue_next_round(review: GameReview, finished: Job) -> None:
    """Queue the round that takes the place of a finished job, if the game has one."""
    if (number := finished.details["round"] + ROUNDS_QUEUED) in review.round_numbers:
        sort_key = finished.sort_key + ROUNDS_QUEUED * ROUND_DELAY_SECONDS
        _build_job(review, number, finished.account, sort_key).save()


def get_jobs(review: GameReview | None = None) -> QuerySet[Job]:
    """Return the unfinished jobs of one review, or of all."""
    jobs = Job.objects.filter(kind=REVIEW_JOB)
    return jobs.filter(subject=review.pk) if review else jobs


def delete_jobs(instance: GameReview, **kwargs: object) -> None:
    get_jobs(instance).delete()


def has_reviewer() -> bool | None:
    """Return whether a connected worker can review games, or None if no worker is connected."""
    kinds = Worker.objects.connected().values_list("kinds", flat=True)
    return any(REVIEW_JOB in each for each in kinds) if kinds else None


def _build_job(review: GameReview, number: int, account: str, sort_key: float) -> Job:
    job = queue.build_job(
        REVIEW_JOB,
        review.pk,
        needs=[],
        # It runs no uploaded code, so it needs no sandbox.
        house_only=True,
        priority=Priority.REVIEW,
        account_user_id=None,
        seconds=ROUND_SECONDS * settings.SPAR_REVIEW_EFFORT,
        details={"round": number},
        sort_key=sort_key,
    )
    job.account = account
    return job
