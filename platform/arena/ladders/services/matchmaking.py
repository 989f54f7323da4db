"""Keeps the workers supplied with the routine ladder matches that improve the ratings most.

`ranking.matchmaking` chooses the pairings on one ladder. This module chooses among the ladders. A
pass reads each ladder once, plans all the matches in memory, and then queues them in bulk.
"""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from random import Random

from django.db.models import Count
from django.utils import timezone

from arena.games import lifecycle, start_times
from arena.games.models import Match
from arena.jobs.models import Priority
from arena.ladders.models import MAIN_RULE_SET, Ladder
from arena.ladders.services import backlog, candidates, house_budget, worker_capacity
from arena.ladders.services.error_collector import ErrorCollector
from arena.ladders.services.worker_capacity import WorkerGroup
from matches.house_bots import COSTLY_BOTS
from ranking.matchmaking import HOUSE_OWNER_ID, Contender, LadderPairing, Matchmaker

# Matches are a multiple of six boards, which covers every order of four bots around the table.
BOARDS_STEP = 6
MAX_BOARDS = 36
# Owners take turns. Their turns are counted over this many of the newest matches, within this time.
RECENT_MATCHES = 1000
RECENT_PERIOD = timedelta(minutes=10)
# While a tournament is running, a waiting match is replaced if it exceeds the limit by this factor.
TOO_LONG_FACTOR = 2
# Added to `Ladder.idle_fingerprint` if only costly bots need matches, and they must wait.
WAITING_FOR_COSTLY_BOT = " without search"

_random = Random()


def fill_backlog(groups: Sequence[WorkerGroup], errors: ErrorCollector) -> None:
    """Queue matches from the ladders that are not idle, most urgent first, to fill the backlog."""
    if short := lifecycle.is_tournament_running():
        with errors.collect("Shortening matches"):
            too_long = TOO_LONG_FACTOR * backlog.get_max_match_seconds(short=True)
            backlog.delete_unstarted_longer_than(too_long)
    fingerprint = worker_capacity.get_fingerprint(groups)
    waiting_fingerprint = fingerprint + WAITING_FOR_COSTLY_BOT
    ladders = list(Ladder.objects.filter(closed_at=None).exclude(idle_fingerprint=fingerprint))
    if not ladders:
        return
    space_by_group = worker_capacity.count_backlog_space(groups)
    if max(space_by_group) <= 0:
        return
    slots = sum(group.slots for group in groups)
    allow_costly = not short and house_budget.may_costly_bot_play(slots)
    if not allow_costly:
        ladders = [ladder for ladder in ladders if ladder.idle_fingerprint != waiting_fingerprint]
    if not ladders:
        return

    matches_by_owner = _count_recent_matches_by_owner()
    planners = []
    for ladder in ladders:
        with errors.collect(ladder):
            planners.append(_LadderPlanner(ladder, matches_by_owner, short=short))
    for group, space in zip(groups, space_by_group, strict=True):
        allow_costly = _plan_for_group(planners, group, space, errors, allow_costly=allow_costly)
    for planner in planners:
        with errors.collect(planner.ladder):
            if planner.plans:
                backlog.queue_matches(planner.ladder, planner.plans, Priority.ROUTINE)
            elif not planner.has_pairing(groups, allow_costly=allow_costly):
                is_waiting = not allow_costly and planner.has_pairing(groups, allow_costly=True)
                _mark_idle(planner.ladder, waiting_fingerprint if is_waiting else fingerprint)


class _LadderPlanner:
    """Plans one ladder's matches during one pass. All planners share `matches_by_owner`."""

    def __init__(self, ladder: Ladder, matches_by_owner: Counter[int], *, short: bool) -> None:
        self.ladder = ladder
        self.plans: list[backlog.PlannedMatch] = []
        self._matches_by_owner = matches_by_owner
        self._short = short
        self._sides = ladder.sides
        self._max_seconds = backlog.get_max_match_seconds(short=short)
        loaded = candidates.load_ladder_candidates(ladder)
        self._candidates = {candidate.contender.id: candidate for candidate in loaded}
        self._start_seconds = {each.contender.id: each.start_seconds for each in loaded}
        if short:
            # A match cannot be shorter than its bots' start, so slow loaders count as slow bots.
            for each in loaded:
                each.contender.seconds += each.start_seconds * ladder.rules.seats
        self._is_house_only = candidates.is_house_only(loaded)
        self.costly_ids = {
            candidate.contender.id for candidate in loaded if candidate.bot_name in COSTLY_BOTS
        }

    def build_matchmaker(self, group: WorkerGroup, *, allow_costly: bool) -> Matchmaker:
        runnable = [
            candidate.contender
            for entry_id, candidate in self._candidates.items()
            if group.can_run(candidate.needs, candidate.is_house_bot)
            and (allow_costly or entry_id not in self.costly_ids)
        ]
        max_seconds = self._max_seconds if self._short else math.inf
        return Matchmaker(runnable, self._sides, self._matches_by_owner, _random, max_seconds)

    def has_pairing(self, groups: Sequence[WorkerGroup], *, allow_costly: bool) -> bool:
        return any(
            self.build_matchmaker(group, allow_costly=allow_costly).next_pairing()
            for group in groups
        )

    def get_sort_key(self, matchmaker: Matchmaker, pairing: LadderPairing) -> tuple[float, ...]:
        """Return the key for comparing pairings from different ladders. The lowest plays first."""
        subject = pairing.lineup[0]
        is_variant = self.ladder.rule_set != MAIN_RULE_SET
        return (
            matchmaker.is_slow(subject) or self._is_very_costly(subject),
            pairing.turn,
            # Ladders with users' bots go first, then the main ladder, and then the others.
            self._is_house_only,
            self._is_house_only and is_variant,
            -pairing.gain,
            not subject.owners,
            is_variant,
        )

    def add_match(self, matchmaker: Matchmaker, lineup: list[Contender]) -> None:
        subject, *opponents = lineup
        # A match adds about a third to the subject's boards, so a new bot is paired more often.
        wanted = min(max(subject.boards // 3, BOARDS_STEP), MAX_BOARDS)
        board_seconds = sum(side.seconds for side in lineup)
        boards = backlog.limit_boards(wanted, board_seconds, self._max_seconds)
        if boards >= BOARDS_STEP:
            boards -= boards % BOARDS_STEP
        # A costly bot's board is long enough, and a longer job would hold up the placement matches.
        if not self._short and self.costly_ids.isdisjoint(side.id for side in lineup):
            boards = max(boards, self._get_min_boards(lineup, board_seconds))
        # A match may be too short to cover every seating order. Shuffling makes it fair on average.
        _random.shuffle(opponents)
        sides = [(side.id, self._candidates[side.id].version_id) for side in [subject, *opponents]]
        self.plans.append(backlog.PlannedMatch(sides, boards, subject.owners))
        matchmaker.add_pending_boards(lineup, boards)
        self._matches_by_owner[min(subject.owners, default=HOUSE_OWNER_ID)] += 1

    def _is_very_costly(self, contender: Contender) -> bool:
        name = self._candidates[contender.id].bot_name
        return house_budget.is_very_costly(name, contender.seconds)

    def _get_min_boards(self, lineup: list[Contender], board_seconds: float) -> int:
        """Return the fewest boards that are worth the time that these bots take to start."""
        ids = [side.id for side in lineup]
        start = start_times.estimate_job_start(ids, self._start_seconds, self.ladder.rules)
        boards = start_times.get_min_boards(start, board_seconds)
        return boards if boards < BOARDS_STEP else math.ceil(boards / BOARDS_STEP) * BOARDS_STEP


def _plan_for_group(
    planners: Sequence[_LadderPlanner],
    group: WorkerGroup,
    max_matches: int,
    errors: ErrorCollector,
    *,
    allow_costly: bool,
) -> bool:
    """Plan matches for one group of workers. Return whether a costly bot may still get one."""
    if max_matches <= 0:
        return allow_costly
    matchmakers = {}
    for planner in planners:
        with errors.collect(planner.ladder):
            matchmakers[planner] = planner.build_matchmaker(group, allow_costly=allow_costly)
    for _ in range(max_matches):
        lineups, sort_keys = {}, {}
        for planner, matchmaker in matchmakers.items():
            with errors.collect(planner.ladder):
                if pairing := matchmaker.next_pairing():
                    sort_keys[planner] = planner.get_sort_key(matchmaker, pairing)
                    lineups[planner] = pairing.lineup
        if not lineups:
            break
        chosen = min(lineups, key=sort_keys.__getitem__)
        lineup = lineups[chosen]
        matchmakers = {planner: matchmakers[planner] for planner in lineups}
        try:
            chosen.add_match(matchmakers[chosen], lineup)
        except Exception as error:
            errors.add(chosen.ladder, error)
            # It would be chosen again, and use up the other ladders' turns.
            del matchmakers[chosen]
        if any(side.id in chosen.costly_ids for side in lineup):
            allow_costly = False
            for planner, matchmaker in matchmakers.items():
                for entry_id in planner.costly_ids:
                    matchmaker.remove(entry_id)
    return allow_costly


def _mark_idle(ladder: Ladder, fingerprint: str) -> None:
    """Make later passes skip the ladder until it changes or the workers' capabilities change."""
    if ladder.idle_fingerprint != fingerprint:
        unchanged = Ladder.objects.filter(
            pk=ladder.pk, changes=ladder.changes, fitted_changes=ladder.fitted_changes
        )
        unchanged.update(idle_fingerprint=fingerprint)


def _count_recent_matches_by_owner() -> Counter[int]:
    """Count the recent ladder matches that were played to rate each owner's bots."""
    newest = Match.objects.filter(pk__in=Match.objects.order_by("-pk")[:RECENT_MATCHES])
    recent = newest.filter(created_at__gt=timezone.now() - RECENT_PERIOD)
    counts: Counter[int] = Counter()
    for kind, user_id, count in recent.values_list("kind", "account_user").annotate(Count("pk")):
        if kind == Match.Kind.LADDER:
            counts[HOUSE_OWNER_ID if user_id is None else user_id] += count
    return counts
