"""Starts, retries and deletes reviews."""

import gzip
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus

from django.db import IntegrityError, transaction
from django.db.models import F, Q
from django.utils import timezone
from msgspec.structs import replace

from arena.common.exceptions import UserError
from arena.jobs import queue
from arena.jobs.models import Job
from arena.reviews import jobs, limits
from arena.reviews.models import GameReview
from arena.reviews.sources import ReviewSource
from arena.tables.players import Player
from matches.replay import Replay, encode, redacted

# After this long without a new round, nobody is waiting, and the next reader can ask again.
KEEP_STALLED_FOR = timedelta(days=1)
DELETE_BATCH_SIZE = 100


def request_review(source: ReviewSource, player: Player) -> None:
    """Queue the review, or its failed rounds. If there is nothing to queue, this costs nothing."""
    review = source.find_review()
    if review and not jobs.get_jobs(review).filter(state=Job.State.FAILED).exists():
        return
    if reason := limits.get_unavailable_reason():
        raise UserError(reason, status=HTTPStatus.CONFLICT)
    if limits.must_sign_in(player):
        raise UserError("Sign in to review a game at this arena.", status=HTTPStatus.UNAUTHORIZED)
    if review is None:
        _create_review(source, player)
    else:
        _retry_review(review, player)


@transaction.atomic
def _retry_review(review: GameReview, player: Player) -> None:
    # Of those who retry at the same moment, only the first finds a failed job, and pays.
    if queue.retry(jobs.get_jobs(review)):
        limits.count_review(player, review.round_count - review.rounds_done)
        GameReview.objects.filter(pk=review.pk).update(updated_at=timezone.now())


def _create_review(source: ReviewSource, player: Player) -> None:
    replay = source.read_replay()
    if not any(record.actions for record in replay.rounds):
        raise UserError(
            "This game ended before its first move, so there is nothing to review.",
            status=HTTPStatus.CONFLICT,
        )
    if source.rules:
        replay = replace(replay, rules=source.rules)
    review = GameReview(
        **source.key,
        replay=gzip.compress(encode(_remove_names(replay)), mtime=0),
        first_round=source.first_round,
        round_count=len(replay.rounds) - source.first_round + 1,
    )
    # Of those who ask at the same moment, the database lets one through, and only that one pays.
    with suppress(IntegrityError), transaction.atomic():
        review.save()
        limits.count_review(player, review.round_count)
        jobs.queue_first_rounds(review, player)


def _remove_names(replay: Replay) -> Replay:
    """A person's name is not kept where deleting their account would not remove it."""
    replay = redacted(replay)
    return replace(replay, seats=[replace(seat, name="") for seat in replay.seats])


def delete_expired_reviews() -> None:
    """Delete the reviews of expired replays, and stalled ones. A table's goes with its row."""
    stalled = Q(rounds_done__lt=F("round_count"), updated_at__lt=timezone.now() - KEEP_STALLED_FOR)
    due = GameReview.objects.filter(Q(game__replay_file="") | stalled)
    # Small batches keep each hold on SQLite's write lock short.
    while batch := list(due.values_list("pk", flat=True)[:DELETE_BATCH_SIZE]):
        GameReview.objects.filter(pk__in=batch).delete()
    # A result that arrives while its review is being deleted can leave the next round's job.
    jobs.get_jobs().exclude(subject__in=GameReview.objects.values("pk")).delete()
