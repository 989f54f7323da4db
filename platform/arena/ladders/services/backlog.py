"""Adds a ladder's matches to the job queue, and deletes those that no worker has started."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from arena.bots.models import Version
from arena.games import lifecycle
from arena.games.models import Match, Participant
from arena.jobs.models import Job, Priority
from arena.ladders.models import Entry, Ladder

# Batches keep each transaction short.
BATCH_SIZE = 50
# While a tournament is running, a ladder match gets only this share of its usual time. A match that
# a worker starts between two tournament rounds then does not delay the next round.
SHORT_MATCH_SHARE = 1 / 6


class PlannedMatch(NamedTuple):
    # The entry id and version id of each side. The match is played to rate the first side.
    sides: list[tuple[int, int]]
    boards: int
    # The owners of the first side's bot.
    owner_ids: frozenset[int]

    @property
    def first_entry_id(self) -> int:
        return self.sides[0][0]


def get_max_match_seconds(*, short: bool) -> float:
    """Return how long a ladder match may take. One board, or slow-loading bots, may take longer."""
    return float(settings.SPAR_JOB_SECONDS) * (SHORT_MATCH_SHARE if short else 1)


def limit_boards(wanted: int, board_seconds: float, max_seconds: float) -> int:
    """Return how many of the wanted boards fit in the time, and at least one."""
    return max(1, min(wanted, int(max_seconds / max(board_seconds, 0.001))))


def queue_matches(ladder: Ladder, plans: Sequence[PlannedMatch], priority: Priority) -> None:
    """Queue the matches. Skip a plan if one of its versions has stopped playing in the meantime."""
    for start in range(0, len(plans), BATCH_SIZE):
        batch = plans[start : start + BATCH_SIZE]
        version_ids = {version_id for plan in batch for _, version_id in plan.sides}
        versions = Version.objects.only("bot", "needs").in_bulk(version_ids)
        _queue_batch(ladder, batch, versions, priority)


@transaction.atomic
def _queue_batch(
    ladder: Ladder, plans: Sequence[PlannedMatch], versions: dict[int, Version], priority: Priority
) -> None:
    if Ladder.lock(ladder.pk).closed_at:
        return
    entries = Entry.objects.playing().filter(pk__in={pk for plan in plans for pk, _ in plan.sides})
    rows = list(entries.values_list("pk", "version", "needs_placement"))
    playing = {(entry_id, version_id) for entry_id, version_id, _ in rows}
    plans = [plan for plan in plans if playing.issuperset(plan.sides)]
    if priority == Priority.PLACEMENT:
        # Another scheduler may already have queued some of these placement matches.
        unplaced = {entry_id for entry_id, _, needs_placement in rows if needs_placement}
        plans = [plan for plan in plans if plan.first_entry_id in unplaced]
        placed = Entry.objects.filter(pk__in=[plan.first_entry_id for plan in plans])
        placed.update(needs_placement=False)
    specs = [
        lifecycle.MatchSpec(
            [versions[version_id] for _, version_id in plan.sides],
            plan.boards,
            min(plan.owner_ids, default=None),
            priority,
        )
        for plan in plans
    ]
    lifecycle.create_matches(
        Match.Kind.LADDER,
        specs,
        ladder.rules,
        ladder.clock,
        venue=ladder.venue,
        limits=ladder.limits,
    )


def delete_unstarted_for_versions(ladder: Ladder, version_ids: Collection[int]) -> None:
    """Delete these versions' unstarted matches. The caller must hold the ladder's lock."""
    if version_ids:
        sides = Participant.objects.filter(
            match__in=_get_unfinished_matches(), version__in=version_ids
        )
        delete_unstarted(ladder, Match.objects.filter(pk__in=sides.values("match")))


def delete_unstarted_longer_than(seconds: float) -> None:
    """Delete unstarted routine matches that are too long, so that shorter ones replace them."""
    long_jobs = Job.objects.filter(
        kind=lifecycle.PLAY_JOB,
        state=Job.State.WAITING,
        priority=Priority.ROUTINE,
        attempt=0,
        seconds__gt=seconds,
    )
    matches = _get_unfinished_matches().filter(
        pk__in=long_jobs.values("subject"), boards__gt=1, boards_done=0
    )
    if venue_ids := set(matches.values_list("venue", flat=True)):
        for ladder in Ladder.objects.filter(venue__in=venue_ids):
            with transaction.atomic():
                delete_unstarted(Ladder.lock(ladder.pk), matches.order_by("pk")[:BATCH_SIZE])


def delete_unstarted(ladder: Ladder, matches: QuerySet[Match]) -> None:
    """Delete those matches that belong to the ladder and that no worker has ever claimed a job of.

    Nobody has seen their cards, so deleting them cannot hide a loss. A match that has started is
    always played to the end. The caller must hold the ladder's lock.
    """
    ids = {pk for pk, venue_id in matches.values_list("pk", "venue") if venue_id == ladder.venue_id}
    if not ids:
        return
    # With the jobs locked, a worker's claim either comes before this or finds no job.
    jobs = Job.objects.filter(kind=lifecycle.PLAY_JOB, subject__in=ids).select_for_update()
    started = {match_id for match_id, attempt in jobs.values_list("subject", "attempt") if attempt}
    unstarted = _get_unfinished_matches().filter(pk__in=ids - started, boards_done=0)
    if not (unstarted_ids := list(unstarted.values_list("pk", flat=True))):
        return
    retry_placements(ladder, unstarted_ids)
    Job.objects.filter(kind=lifecycle.PLAY_JOB, subject__in=unstarted_ids).delete()
    Match.objects.filter(pk__in=unstarted_ids).only("pk").delete()
    ladder.mark_changed()


def retry_placements(ladder: Ladder, match_ids: Collection[int]) -> None:
    """Ask for a new placement match for each of these deleted, cancelled or voided ones."""
    if match_ids:
        sides = Participant.objects.filter(
            match__in=match_ids, match__priority=Priority.PLACEMENT, position=0
        )
        ladder.entries.filter(version__in=sides.values("version")).update(needs_placement=True)


def _get_unfinished_matches() -> QuerySet[Match]:
    return Match.objects.filter(kind=Match.Kind.LADDER, state=Match.State.PLAYING)
