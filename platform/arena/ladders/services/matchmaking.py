"""Keeping the workers supplied with the routine ladder matches that are most worth playing.

A pass reads each ladder once, plans all its matches in memory, and then queues them in bulk.
"""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from random import Random

from django.db.models import Count
from django.utils import timezone

from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs.models import Priority
from arena.ladders.models import MAIN_RULE_SET, Ladder
from arena.ladders.services import backlog, contenders, house_budget, worker_capacity
from arena.ladders.services.error_collector import ErrorCollector
from arena.ladders.services.worker_capacity import WorkerGroup
from matches.house_bots import COSTLY_BOT
from ranking.matchmaking import HOUSE_OWNER_ID, Contender, LadderPairing, Matchmaker

# Six boards go through every order of four bots round the table.
BOARDS_STEP, MOST_BOARDS = 6, 36
# Owners take turns by their part in this many matches, if they are this recent.
LATELY_MATCHES, LATELY = 1000, timedelta(minutes=10)
# While a tournament is under way, a waiting match is replaced if it is this many times too long.
TOO_LONG = 2
# Ends `Ladder.rests_with` if only the costly bot has matches to play there, and may not just now.
WITHOUT_COSTLY = " without search"

_random = Random()


def top_up(groups: Sequence[WorkerGroup], failures: ErrorCollector) -> None:
    """Fill the backlog from the ladders that are not resting, most urgent match first."""
    if short := lifecycle.is_tournament_running():
        with failures.isolate("Shortening matches"):
            backlog.drop_long_matches(TOO_LONG * backlog.match_seconds(short=True))
    workers = worker_capacity.fingerprint(groups)
    awake = list(Ladder.objects.filter(closed_at=None).exclude(rests_with=workers))
    if not awake:
        return
    rooms = worker_capacity.room(groups)
    if max(rooms) <= 0:
        return
    with_costly = not short and house_budget.costly_bot_may_play(
        sum(group.slots for group in groups)
    )
    if not with_costly:
        awake = [ladder for ladder in awake if ladder.rests_with != workers + WITHOUT_COSTLY]
    if not awake:
        return

    had = _lately()
    planners = []
    for ladder in awake:
        with failures.isolate(ladder):
            planners.append(_Planner(ladder, had, short=short))
    for group, room in zip(groups, rooms, strict=True):
        with_costly = _fill(planners, group, room, failures, with_costly=with_costly)
    for planner in planners:
        with failures.isolate(planner.ladder):
            if planner.plans:
                backlog.queue_matches(planner.ladder, planner.plans, Priority.ROUTINE)
            elif not planner.has_match(groups, with_costly=with_costly):
                waits = not with_costly and planner.has_match(groups, with_costly=True)
                _rest(planner.ladder, workers + WITHOUT_COSTLY * waits)


class _Planner:
    """The matches that one pass makes on one ladder."""

    def __init__(self, ladder: Ladder, had: Counter[int], *, short: bool) -> None:
        self.ladder = ladder
        self.plans: list[backlog.PlannedMatch] = []
        self._had, self._short, self._sides = had, short, ladder.sides
        self._seconds = backlog.match_seconds(short=short)
        self._candidates = {
            each.contender.id: each for each in contenders.load_ladder_candidates(ladder)
        }
        self._house_only = contenders.is_house_only(self._candidates.values())
        self.costly = {pk for pk, each in self._candidates.items() if each.name == COSTLY_BOT}

    def matchmaker(self, group: WorkerGroup, *, with_costly: bool) -> Matchmaker:
        able = [
            each.contender
            for pk, each in self._candidates.items()
            if group.can_run(each.needs, each.house) and (with_costly or pk not in self.costly)
        ]
        max_seconds = self._seconds if self._short else math.inf
        return Matchmaker(able, self._sides, self._had, _random, max_seconds)

    def has_match(self, groups: Sequence[WorkerGroup], *, with_costly: bool) -> bool:
        return any(self.matchmaker(each, with_costly=with_costly).next_pairing() for each in groups)

    def urgency(self, matchmaker: Matchmaker, pairing: LadderPairing) -> tuple[float, ...]:
        """The lowest goes first. Among house-only ladders, the main one is settled first."""
        subject, minor = pairing.lineup[0], self.ladder.rule_set != MAIN_RULE_SET
        house_only = self._house_only * (1 + minor)
        slow = matchmaker.is_slow(subject)
        return slow, pairing.turn, house_only, -pairing.gain, not subject.owners, minor

    def plan(self, matchmaker: Matchmaker, lineup: list[Contender]) -> None:
        subject, *opponents = lineup
        wanted = min(max(subject.boards // 3, BOARDS_STEP), MOST_BOARDS)
        boards = backlog.boards_within(self._seconds, sum(each.seconds for each in lineup), wanted)
        boards = boards - boards % BOARDS_STEP or boards
        # A match too short for every order round the table should favour nobody on average.
        _random.shuffle(opponents)
        seats = [(each.id, self._candidates[each.id].version) for each in [subject, *opponents]]
        self.plans.append(backlog.PlannedMatch(seats, boards, subject.owners))
        matchmaker.add_pending_boards(lineup, boards)
        self._had[min(subject.owners, default=HOUSE_OWNER_ID)] += 1


def _fill(
    planners: Sequence[_Planner],
    group: WorkerGroup,
    room: int,
    failures: ErrorCollector,
    *,
    with_costly: bool,
) -> bool:
    """Plan up to `room` matches for one group of workers. Says if the costly bot may still play."""
    if room <= 0:
        return with_costly
    matchmakers = {each: each.matchmaker(group, with_costly=with_costly) for each in planners}
    for _ in range(room):
        offers = {}
        for planner, matchmaker in matchmakers.items():
            with failures.isolate(planner.ladder):
                if pairing := matchmaker.next_pairing():
                    offers[planner] = pairing
        if not offers:
            break
        matchmakers = {planner: matchmakers[planner] for planner in offers}
        planner = min(offers, key=lambda each: each.urgency(matchmakers[each], offers[each]))
        lineup = offers[planner].lineup
        planner.plan(matchmakers[planner], lineup)
        if any(seated.id in planner.costly for seated in lineup):
            with_costly = False
            for planner, matchmaker in matchmakers.items():
                for pk in planner.costly:
                    matchmaker.remove(pk)
    return with_costly


def _rest(ladder: Ladder, workers: str) -> None:
    """Skip the ladder until it changes, or the workers do."""
    if ladder.rests_with != workers:
        same = Ladder.objects.filter(pk=ladder.pk, changes=ladder.changes)
        same.filter(fitted_changes=ladder.fitted_changes).update(rests_with=workers)


def _lately() -> Counter[int]:
    """How many of the latest ladder matches were played for each owner's sake."""
    latest = Match.objects.filter(pk__in=Match.objects.order_by("-pk")[:LATELY_MATCHES])
    recent = latest.filter(created_at__gt=timezone.now() - LATELY)
    had: Counter[int] = Counter()
    for kind, user_id, count in recent.values_list("kind", "account_user").annotate(Count("pk")):
        if kind == Match.Kind.LADDER:
            had[HOUSE_OWNER_ID if user_id is None else user_id] += count
    return had
