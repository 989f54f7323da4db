"""Adding a ladder's matches to the queue, and taking back those that no worker has begun."""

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

# Keeps each transaction short.
MATCHES_AT_ONCE = 50
# While a tournament is under way, a ladder match takes this part of its usual time. One that a
# worker begins between two rounds then does not hold up the next.
SHORT_MATCH_SHARE = 1 / 6


class PlannedMatch(NamedTuple):
    # For each side, the ids of an entry and its version. The match is for the first one's sake.
    seats: list[tuple[int, int]]
    boards: int
    owners: frozenset[int]


def match_seconds(*, short: bool) -> float:
    """How long a ladder match may take, unless a single board takes longer."""
    return float(settings.SPAR_JOB_SECONDS) * (SHORT_MATCH_SHARE if short else 1)


def boards_within(seconds: float, board_seconds: float, wanted: int) -> int:
    return max(1, min(wanted, int(seconds / max(board_seconds, 0.001))))


def queue_matches(ladder: Ladder, plans: Sequence[PlannedMatch], priority: Priority) -> None:
    """Queue the matches, except those that the ladder has changed under since they were planned."""
    for start in range(0, len(plans), MATCHES_AT_ONCE):
        batch = plans[start : start + MATCHES_AT_ONCE]
        seated = {version for plan in batch for _, version in plan.seats}
        _add_batch(ladder, batch, Version.objects.only("bot", "needs").in_bulk(seated), priority)


@transaction.atomic
def _add_batch(
    ladder: Ladder, plans: Sequence[PlannedMatch], versions: dict[int, Version], priority: Priority
) -> None:
    if Ladder.lock(ladder.pk).closed_at:
        return
    seated = Entry.objects.playing().filter(pk__in={pk for plan in plans for pk, _ in plan.seats})
    rows = list(seated.values_list("pk", "version", "awaits_debut"))
    playing = {(pk, version) for pk, version, _ in rows}
    plans = [plan for plan in plans if playing.issuperset(plan.seats)]
    if priority == Priority.PLACEMENT:
        # Another scheduler may have made some of these.
        waiting = {pk for pk, _, awaits_debut in rows if awaits_debut}
        plans = [plan for plan in plans if plan.seats[0][0] in waiting]
        Entry.objects.filter(pk__in=[plan.seats[0][0] for plan in plans]).update(awaits_debut=False)
    specs = [
        lifecycle.MatchSpec(
            [versions[version] for _, version in plan.seats],
            plan.boards,
            min(plan.owners, default=None),
            priority,
        )
        for plan in plans
    ]
    lifecycle.create_matches(
        Match.Kind.LADDER, specs, ladder.rules, ladder.clock, venue=ladder.venue
    )


def drop_matches_of(ladder: Ladder, versions: Collection[int]) -> None:
    """Drop the waiting matches of versions that have stopped playing. The caller holds the lock."""
    if versions:
        own = Participant.objects.filter(match__in=_in_play(), version__in=versions)
        drop(ladder, Match.objects.filter(pk__in=own.values("match")))


def drop_long_matches(seconds: float) -> None:
    """Drop the waiting routine matches that take longer, so that shorter ones take their places."""
    long = Job.objects.filter(
        kind=lifecycle.PLAY_JOB,
        state=Job.State.WAITING,
        priority=Priority.ROUTINE,
        attempt=0,
        seconds__gt=seconds,
    )
    matches = _in_play().filter(pk__in=long.values("subject"), boards__gt=1, boards_done=0)
    if venues := set(matches.values_list("venue", flat=True)):
        for ladder in Ladder.objects.filter(venue__in=venues):
            with transaction.atomic():
                drop(Ladder.lock(ladder.pk), matches.order_by("pk")[:MATCHES_AT_ONCE])


def drop(ladder: Ladder, matches: QuerySet[Match]) -> None:
    """Delete those of the ladder's matches that no worker has ever claimed a part of.

    No card of them has been seen, so this hides no loss and there is nothing to keep. A match that
    has begun is played out. The caller holds the ladder's lock.
    """
    own = {pk for pk, venue in matches.values_list("pk", "venue") if venue == ladder.venue_id}
    if not own:
        return
    # The lock makes a worker's claim come wholly before this or find nothing.
    jobs = Job.objects.filter(kind=lifecycle.PLAY_JOB, subject__in=own).select_for_update()
    begun = {match for match, attempt in jobs.values_list("subject", "attempt") if attempt}
    untouched = _in_play().filter(pk__in=own - begun, boards_done=0)
    if not (ids := list(untouched.values_list("pk", flat=True))):
        return
    repeat_placements(ladder, ids)
    Job.objects.filter(kind=lifecycle.PLAY_JOB, subject__in=ids).delete()
    Match.objects.filter(pk__in=ids).only("pk").delete()
    ladder.mark_changed()


def repeat_placements(ladder: Ladder, lost: Collection[int]) -> None:
    """Whoever was to get a first rating from one of these matches gets another placement match."""
    if lost:
        placed = Participant.objects.filter(
            match__in=lost, match__priority=Priority.PLACEMENT, position=0
        )
        ladder.entries.filter(version__in=placed.values("version")).update(awaits_debut=True)


def _in_play() -> QuerySet[Match]:
    return Match.objects.filter(kind=Match.Kind.LADDER, state=Match.State.PLAYING)
