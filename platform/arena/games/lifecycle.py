"""Starting, extending and ending matches. Ladders, tournaments and challenges all use these."""

import math
from collections.abc import Sequence
from statistics import fmean

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from arena.bots.models import Check, Version
from arena.games.models import Match, Participant, Venue
from arena.jobs import queue
from arena.jobs.models import Job, Priority
from matches.clock import Clock
from matches.deals import new_seed, seed_hash
from spades import Rules

PLAY = "play"
# Bounds the size of one result, however quick the bots are.
MAX_BOARDS_PER_JOB = 50
UNKNOWN_SECONDS_PER_GAME = 0.2


@transaction.atomic
def create_match(
    kind: Match.Kind,
    versions: Sequence[Version],
    rules: Rules,
    clock: Clock,
    boards: int,
    *,
    venue: Venue | None,
    payer: str,
    priority: Priority = Priority.AWAITED,
    label: str = "",
    held_back: bool = False,
    open_ended: bool = False,
) -> Match:
    """Queue a match of built versions, one for each side."""
    if len(versions) != len(rules.sides) or boards < 1:
        raise ValueError("A match needs one version for each side, and a board at least.")
    seed = new_seed()
    match = Match.objects.create(
        kind=kind,
        venue=venue,
        label=label,
        seed=seed,
        seed_hash=seed_hash(seed),
        boards=boards,
        open_ended=open_ended,
        payer=payer,
        priority=priority,
        held_back=held_back,
        **Match.fields_for(rules, clock),
    )
    Participant.objects.bulk_create(
        Participant(match=match, position=position, version=version, bot_id=version.bot_id)
        for position, version in enumerate(versions)
    )
    _enqueue(match, range(1, boards + 1))
    return match


@transaction.atomic
def extend_match(match: Match, boards: int) -> bool:
    """Order more boards. False if the match has ended or been extended since it was read."""
    unchanged = Match.objects.filter(pk=match.pk, state=Match.State.PLAYING, boards=match.boards)
    if not unchanged.update(boards=F("boards") + boards):
        return False
    match.participants.update(rank=None)
    _enqueue(match, range(match.boards + 1, match.boards + boards + 1))
    match.boards += boards
    return True


def finish_match(match: Match) -> bool:
    """End an open-ended match. False if boards are still out, or it has ended already."""
    complete = Match.objects.filter(pk=match.pk, state=Match.State.PLAYING, boards=F("boards_done"))
    finished = complete.update(
        state=Match.State.FINISHED, finished_at=timezone.now(), tallied=False
    )
    match.refresh_from_db()
    return bool(finished)


@transaction.atomic
def cancel_matches(matches: QuerySet[Match], reason: str) -> int:
    """Stop those that are still playing. Their workers learn of it when they next renew."""
    playing = Match.objects.filter(
        pk__in=list(matches.filter(state=Match.State.PLAYING).values_list("pk", flat=True)),
        state=Match.State.PLAYING,
    )
    # Jobs first, as when a result is taken, or the two could deadlock on PostgreSQL.
    jobs_of(playing).delete()
    return playing.update(
        state=Match.State.CANCELLED, reason=reason, finished_at=timezone.now(), tallied=False
    )


def cancel_match(match: Match, reason: str) -> bool:
    cancelled = cancel_matches(Match.objects.filter(pk=match.pk), reason)
    match.refresh_from_db()
    return bool(cancelled)


def void_match(match: Match, reason: str) -> bool:
    """Strike a finished match from the results. Its games stay, for the record."""
    finished = Match.objects.filter(pk=match.pk, state=Match.State.FINISHED)
    voided = finished.update(state=Match.State.VOID, reason=reason, tallied=False)
    match.refresh_from_db()
    return bool(voided)


def pause_matches(matches: QuerySet[Match], paused: bool = True) -> None:
    """Boards that are on a worker are played out; the others wait."""
    jobs_of(matches.filter(state=Match.State.PLAYING)).update(paused=paused)


def jobs_of(matches: Match | QuerySet[Match]) -> QuerySet[Job]:
    """For `queue.position`, `queue.obstacle` and `queue.retry`."""
    if isinstance(matches, Match):
        return Job.objects.filter(kind=PLAY, subject=matches.pk)
    return Job.objects.filter(kind=PLAY, subject__in=matches.values("pk"))


def expected_seconds(versions: Sequence[Version], rules: Rules, clock: Clock) -> float:
    """How long one board among such versions takes one worker slot, going by their checks."""
    terms = Check.fields_for(rules, clock)
    paces: dict[int, float] = {}
    passed = Check.objects.filter(version__in=versions, state=Check.State.PASSED)
    for check in passed.defer("report"):
        if all(getattr(check, field) == value for field, value in terms.items()):
            paces[check.version_id] = check.seconds_per_game
        else:
            paces.setdefault(check.version_id, check.seconds_per_game)
    per_game = fmean(paces.values()) if paces else UNKNOWN_SECONDS_PER_GAME
    return max(per_game, 0.001) * len(rules.sides)


def learn_pace(match: Match, versions: Sequence[Version], boards: int, seconds: float) -> None:
    """Move the versions' paces towards what a job took, since a check is one game on one day."""
    error = seconds / boards / expected_seconds(versions, match.rules, match.clock)
    # A short job is mostly the starting of processes, so it can show only that bots are quicker.
    if seconds < settings.SPAR_JOB_SECONDS / 4 and error > 1:
        return
    checks = Check.objects.filter(
        version__in=versions, **Check.fields_for(match.rules, match.clock)
    )
    checks.update(seconds_per_game=F("seconds_per_game") * min(max(error, 0.25), 4) ** 0.5)


def _enqueue(match: Match, boards: range) -> None:
    versions = [p.version for p in match.participants.select_related("version__bot")]
    per_board = expected_seconds(versions, match.rules, match.clock)
    most = max(1, min(MAX_BOARDS_PER_JOB, int(settings.SPAR_JOB_SECONDS / per_board)))
    # Even parts, since a last job of one board would start every bot for very little.
    size = math.ceil(len(boards) / math.ceil(len(boards) / most))
    parts = [boards[start : start + size] for start in range(0, len(boards), size)]
    queue.enqueue(
        PLAY,
        match.pk,
        [({"first": part[0], "last": part[-1]}, len(part) * per_board) for part in parts],
        needs=[version.needs for version in versions],
        house_only=all(version.bot.house for version in versions),
        priority=match.priority,
        payer=match.payer,
    )
