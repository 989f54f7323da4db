"""Creating, extending and ending matches, for ladders, tournaments and challenges."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from arena.bots.limits import get_job_needs
from arena.bots.models import Bot, Version
from arena.games import game_times, start_times
from arena.games.models import Match, Participant, Venue
from arena.jobs import fair_share, queue
from arena.jobs.models import Job, Priority
from matches.clock import Clock
from matches.deals import new_seed, seed_hash
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from spades import Rules

PLAY_JOB = "play"
# This keeps a result small, however quick the bots are. Only slow-loading bots get more.
MAX_BOARDS_PER_JOB = 50
# More seconds than any board takes, so that jobs sort by tournament round before length.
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
    """A match to create. It has one built version for each side."""

    versions: Sequence[Version]
    boards: int
    # The user whose fair share of the workers' time the match uses, or None for the house.
    account_user_id: int | None
    # The default depends on the kind of match.
    priority: Priority | None = None
    label: str = ""
    held_back: bool = False
    open_ended: bool = False
    # The tournament round. Earlier ones are played first.
    round: int = 0
    # Matches with the same seed have the same deals. By default a match gets a new one.
    seed: str = ""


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
    limits: ResourceLimits = DEFAULT_LIMITS,
) -> Match:
    spec = MatchSpec(versions, boards, account_user_id, priority, label, held_back, open_ended)
    return create_matches(kind, [spec], rules, clock, venue=venue, limits=limits)[0]


def create_matches(
    kind: Match.Kind,
    specs: Sequence[MatchSpec],
    rules: Rules,
    clock: Clock,
    *,
    venue: Venue | None,
    limits: ResourceLimits = DEFAULT_LIMITS,
) -> list[Match]:
    """Create the matches and queue their jobs, with a fixed number of queries."""
    if any(len(spec.versions) != len(rules.sides) or spec.boards < 1 for spec in specs):
        raise ValueError("A match needs one version for each side, and at least one board.")
    match_settings = Match.to_field_values(rules, clock, limits)
    matches = [
        Match(
            kind=kind,
            venue=venue,
            label=spec.label,
            seed=(seed := spec.seed or new_seed()),
            seed_hash=seed_hash(seed),
            boards=spec.boards,
            open_ended=spec.open_ended,
            account_user_id=spec.account_user_id,
            priority=DEFAULT_PRIORITY[kind] if spec.priority is None else spec.priority,
            held_back=spec.held_back,
            **match_settings,
        )
        for spec in specs
    ]
    versions = {version for spec in specs for version in spec.versions}
    game_seconds = game_times.estimate_game_seconds(versions, rules, clock, limits)
    start_seconds = start_times.get_start_seconds(versions)
    house_bot_ids = _get_house_bot_ids()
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
            for job in _build_jobs(
                match,
                spec.versions,
                range(1, spec.boards + 1),
                game_times.estimate_board_seconds(spec.versions, game_seconds, rules),
                start_times.estimate_job_start([v.pk for v in spec.versions], start_seconds, rules),
                house_bot_ids,
                spec.round,
            )
        )
    return matches


@transaction.atomic
def extend_match(match: Match, boards: int) -> bool:
    """Queue more boards. Return False if the match has ended or grown since it was read."""
    unchanged = Match.objects.filter(pk=match.pk, state=Match.State.PLAYING, boards=match.boards)
    if not unchanged.update(boards=F("boards") + boards):
        return False
    match.participants.update(rank=None)
    versions = [each.version for each in match.participants.select_related("version")]
    board_seconds = game_times.estimate_match_board_seconds(
        versions, match.rules, match.clock, match.limits
    )
    start_seconds = start_times.estimate_match_job_start(versions, match.rules)
    new_boards = range(match.boards + 1, match.boards + boards + 1)
    Job.objects.bulk_create(
        _build_jobs(match, versions, new_boards, board_seconds, start_seconds, _get_house_bot_ids())
    )
    match.boards += boards
    return True


def finish_match(match: Match) -> bool:
    """Finish an open-ended match. Return False if it has unplayed boards or is already over."""
    complete = Match.objects.filter(pk=match.pk, state=Match.State.PLAYING, boards=F("boards_done"))
    finished = complete.update(
        state=Match.State.FINISHED, finished_at=timezone.now(), tallied=False
    )
    match.refresh_from_db()
    return bool(finished)


@transaction.atomic
def cancel_matches(matches: QuerySet[Match], reason: str) -> int:
    """Cancel those of the matches that are not over, and return how many there were.

    Their workers find out when they next renew their leases.
    """
    playing = Match.objects.filter(
        pk__in=list(matches.filter(state=Match.State.PLAYING).values_list("pk", flat=True)),
        state=Match.State.PLAYING,
    )
    # Lock the jobs before the matches, as accepting a result does, or PostgreSQL could deadlock.
    get_jobs(playing).delete()
    return playing.update(
        state=Match.State.CANCELLED, reason=reason, finished_at=timezone.now(), tallied=False
    )


def cancel_match(match: Match, reason: str) -> bool:
    cancelled = cancel_matches(Match.objects.filter(pk=match.pk), reason)
    match.refresh_from_db()
    return bool(cancelled)


def void_match(match: Match, reason: str) -> bool:
    """Void a finished match, so that it no longer counts. Its games are kept."""
    finished = Match.objects.filter(pk=match.pk, state=Match.State.FINISHED)
    voided = finished.update(state=Match.State.VOID, reason=reason, tallied=False)
    match.refresh_from_db()
    return bool(voided)


def pause_matches(matches: QuerySet[Match], paused: bool = True) -> None:
    """Pause or resume the matches. Jobs that are already running are allowed to finish."""
    get_jobs(matches.filter(state=Match.State.PLAYING)).update(paused=paused)


def get_jobs(matches: Match | QuerySet[Match]) -> QuerySet[Job]:
    """Return the unfinished jobs of one match or of several."""
    if isinstance(matches, Match):
        return Job.objects.filter(kind=PLAY_JOB, subject=matches.pk)
    return Job.objects.filter(kind=PLAY_JOB, subject__in=matches.values("pk"))


def describe_version_use(version: Version, **kwargs: object) -> str:
    if Match.objects.filter(state=Match.State.PLAYING, participants__version=version).exists():
        return "It has a match that is not over. Try again when that has finished."
    return ""


def is_tournament_running() -> bool:
    """Return whether any tournament is being played, counting the gaps between its rounds."""
    return fair_share.was_served(fair_share.TOURNAMENTS, within=TOURNAMENT_GAP)


def _get_house_bot_ids() -> set[int]:
    return set(Bot.objects.filter(house=True).values_list("pk", flat=True))


def _build_jobs(
    match: Match,
    versions: Sequence[Version],
    boards: range,
    board_seconds: float,
    start_seconds: float,
    house_bot_ids: set[int],
    round: int = 0,
) -> Iterator[Job]:
    """Split the boards into jobs of about `SPAR_JOB_SECONDS`, or more if bots load slowly."""
    max_boards = max(1, min(MAX_BOARDS_PER_JOB, int(settings.SPAR_JOB_SECONDS / board_seconds)))
    # Split evenly, since a last job of one board would start every bot for very little play.
    size = math.ceil(len(boards) / math.ceil(len(boards) / max_boards))
    cuts = [*range(0, len(boards), size), len(boards)]
    min_boards = start_times.get_min_boards(start_seconds, board_seconds)
    if min_boards > cuts[-1] - cuts[-2]:
        count = max(1, min(len(cuts) - 1, len(boards) // min_boards))
        cuts = [len(boards) * index // count for index in range(count + 1)]
    for start, end in pairwise(cuts):
        chunk = boards[start:end]
        yield queue.build_job(
            PLAY_JOB,
            match.pk,
            needs=[get_job_needs(match.limits), *(version.needs for version in versions)],
            house_only=all(version.bot_id in house_bot_ids for version in versions),
            priority=match.priority,
            account_user_id=match.account_user_id,
            seconds=start_seconds + len(chunk) * board_seconds,
            details={"first": chunk[0], "last": chunk[-1]},
            venue_id=match.venue_id,
            sort_key=_get_sort_key(match, round, board_seconds),
        )


def _get_sort_key(match: Match, round: int, board_seconds: float) -> float | None:
    if match.priority == Priority.TOURNAMENT:
        # Slow matches start first, so that the round does not end with one worker still busy.
        return round * ROUND_SORT_STEP - board_seconds
    if match.priority == Priority.PLACEMENT:
        # The newest goes first: after a rush of uploads, its author is the one still watching.
        return -time.time()
    return None
