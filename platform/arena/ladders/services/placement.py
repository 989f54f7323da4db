"""Queues placement matches. A placement match is a new version's first match on a ladder.

It is queued immediately, even if the backlog is full. The opponent is the anchor bot, because the
anchor is fast and is the only bot whose rating is exact.
"""

from collections.abc import Sequence

from django.db.models import Q

from arena.games import lifecycle
from arena.jobs.models import Priority
from arena.ladders.models import Entry, Ladder
from arena.ladders.services import backlog
from arena.ladders.services.candidates import load_candidates
from arena.ladders.services.error_collector import ErrorCollector
from arena.ladders.services.worker_capacity import WorkerGroup
from matches.house_bots import ANCHOR_BOT

PLACEMENT_BOARDS = 2


def queue_placement_matches(groups: Sequence[WorkerGroup], errors: ErrorCollector) -> None:
    unplaced = Entry.objects.playing().filter(needs_placement=True, ladder__closed_at=None)
    rows = unplaced.values_list("ladder", "version__needs").distinct()
    if ladder_ids := {pk for pk, needs in rows if _any_can_run(groups, needs)}:
        for ladder in Ladder.objects.filter(pk__in=ladder_ids):
            with errors.collect(ladder):
                backlog.queue_matches(ladder, _plan_matches(ladder, groups), Priority.PLACEMENT)


def _plan_matches(ladder: Ladder, groups: Sequence[WorkerGroup]) -> list[backlog.PlannedMatch]:
    entries = ladder.entries.playing().filter(Q(needs_placement=True) | Q(bot__name=ANCHOR_BOT))
    candidates = load_candidates(ladder, entries.order_by("pk"))
    anchor = next((candidate for candidate in candidates if candidate.contender.anchor), None)
    if anchor is None:
        return []  # The anchor is still being checked under this ladder's rules.
    max_seconds = backlog.get_max_match_seconds(short=lifecycle.is_tournament_running())
    plans = []
    for candidate in candidates:
        if candidate is not anchor and _any_can_run(groups, f"{candidate.needs} {anchor.needs}"):
            lineup = [candidate] + [anchor] * (ladder.sides - 1)
            board_seconds = sum(side.contender.seconds for side in lineup)
            sides = [(side.contender.id, side.version_id) for side in lineup]
            boards = backlog.limit_boards(PLACEMENT_BOARDS, board_seconds, max_seconds)
            plans.append(backlog.PlannedMatch(sides, boards, candidate.contender.owners))
    return plans


def _any_can_run(groups: Sequence[WorkerGroup], needs: str) -> bool:
    return any(group.can_run(needs, house_only=False) for group in groups)
