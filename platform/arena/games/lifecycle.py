"""Starting, extending and ending matches. Ladders, tournaments and challenges all use these."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from arena.bots.models import Bot, Version
from arena.games import game_times
from arena.games.models import Match, Participant, Venue
from arena.jobs import fair_share, queue
from arena.jobs.models import Job, Priority
from matches.clock import Clock
from matches.deals import new_seed, seed_hash
from spades import Rules

PLAY_JOB = "play"
# Bounds the size of one result, however quick the bots are.
MAX_BOARDS_PER_JOB = 50
# Longer than any board, so that a tournament's jobs sort by round before they sort by length.
ROUND_SORT_STEP = 1e6
# Longer than the pause between two rounds of a tournament.
TOURNAMENT_GAP = timedelta(seconds=30)
DEFAULT_PRIORITY = {
    Match.Kind.LADDER: Priority.ROUTINE,
    Match.Kind.TOURNAMENT: Priority.TOURNAMENT,
    Match.Kind.CHALLENGE: Priority.CHALLENGE,
}


@dataclass(frozen=True)
class MatchSpec:
    """A match to create, between built versions, one for each side."""

    versions: Sequence[Version]
    boards: int
    # The user whose fair share of the workers' time the match uses, or None for the house.
    account_user_id: int | None
    # By default it follows from the kind of match.
    priority: Priority | None = None
    label: str = ""
    held_back: bool = False
    open_ended: bool = False
    # A tournament's earlier rounds are played first.
    round: int = 0


def create_match(
    kind: Match.Kind,
    versions: Sequence[Version],
    rules: Rules,
    clock: Clock,
    boards: int,
    *,
    venue: Venue | None,
    account_user_id: int | None,
    priority: Priority | None = None,
    label: str = "",
    held_back: bool = False,
    open_ended: bool = False,
) -> Match:
    spec = MatchSpec(versions, boards, account_user_id, priority, label, held_back, open_ended)
    return create_matches(kind, [spec], rules, clock, venue=venue)[0]


def create_matches(
    kind: Match.Kind, specs: Sequence[MatchSpec], rules: Rules, clock: Clock, *, venue: Venue | None
) -> list[Match]:
    """Queue the matches, with the same few queries however many there are."""
    if any(len(spec.versions) != len(rules.sides) or spec.boards < 1 for spec in specs):
        raise ValueError("A match needs one version for each side, and a board at least.")
    terms = Match.to_field_values(rules, clock)
    matches = [
        Match(
            kind=kind,
            venue=venue,
            label=spec.label,
            seed=(seed := new_seed()),
            seed_hash=seed_hash(seed),
            boards=spec.boards,
            open_ended=spec.open_ended,
            account_user_id=spec.account_user_id,
            priority=DEFAULT_PRIORITY[kind] if spec.priority is None else spec.priority,
            held_back=spec.held_back,
            **terms,
        )
        for spec in specs
    ]
    paces = game_times.estimate_game_seconds(
        {v for spec in specs for v in spec.versions}, rules, clock
    )
    house = _house_bots()
    with transaction.atomic():
        Match.objects.bulk_create(matches)
        Participant.objects.bulk_create(
            Participant(
                match_id=match.pk, position=position, version_id=version.pk, bot_id=version.bot_id
            )
            for match, spec in zip(matches, specs, strict=True)
            for position, version in enumerate(spec.versions)
        )
        Job.objects.bulk_create(
            job
            for match, spec in zip(matches, specs, strict=True)
            for job in _jobs(
                match,
                spec.versions,
                range(1, spec.boards + 1),
                game_times.estimate_board_seconds(spec.versions, paces, rules),
                house,
                spec.round,
            )
        )
    return matches


@transaction.atomic
def extend_match(match: Match, boards: int) -> bool:
    """Order more boards. False if the match has ended or been extended since it was read."""
    unchanged = Match.objects.filter(pk=match.pk, state=Match.State.PLAYING, boards=match.boards)
    if not unchanged.update(boards=F("boards") + boards):
        return False
    match.participants.update(rank=None)
    versions = [side.version for side in match.participants.select_related("version")]
    per_board = game_times.estimate_match_board_seconds(versions, match.rules, match.clock)
    more = range(match.boards + 1, match.boards + boards + 1)
    Job.objects.bulk_create(_jobs(match, versions, more, per_board, _house_bots()))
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
    get_jobs(playing).delete()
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
    get_jobs(matches.filter(state=Match.State.PLAYING)).update(paused=paused)


def get_jobs(matches: Match | QuerySet[Match]) -> QuerySet[Job]:
    """For `queue.get_position`, `queue.get_blocked_reason` and `queue.retry`."""
    if isinstance(matches, Match):
        return Job.objects.filter(kind=PLAY_JOB, subject=matches.pk)
    return Job.objects.filter(kind=PLAY_JOB, subject__in=matches.values("pk"))


def is_tournament_running() -> bool:
    """Whether some tournament is being played, counting the pauses between its rounds."""
    return fair_share.was_served(fair_share.TOURNAMENTS, within=TOURNAMENT_GAP)


def _house_bots() -> set[int]:
    return set(Bot.objects.filter(house=True).values_list("pk", flat=True))


def _jobs(
    match: Match,
    versions: Sequence[Version],
    boards: range,
    per_board: float,
    house_bots: set[int],
    round: int = 0,
) -> Iterator[Job]:
    most = max(1, min(MAX_BOARDS_PER_JOB, int(settings.SPAR_JOB_SECONDS / per_board)))
    # Even parts, since a last job of one board would start every bot for very little.
    size = math.ceil(len(boards) / math.ceil(len(boards) / most))
    for start in range(0, len(boards), size):
        part = boards[start : start + size]
        yield queue.build_job(
            PLAY_JOB,
            match.pk,
            needs=[version.needs for version in versions],
            house_only=all(version.bot_id in house_bots for version in versions),
            priority=match.priority,
            account_user_id=match.account_user_id,
            seconds=len(part) * per_board,
            details={"first": part[0], "last": part[-1]},
            venue_id=match.venue_id,
            sort_key=_sort_key(match, round, per_board),
        )


def _sort_key(match: Match, round: int, per_board: float) -> float | None:
    if match.priority == Priority.TOURNAMENT:
        # Slow matches start first, so that the round does not end with one worker still busy.
        return round * ROUND_SORT_STEP - per_board
    if match.priority == Priority.PLACEMENT:
        # The newest goes first: after a rush of uploads, its author is the one still watching.
        return -time.time()
    return None
