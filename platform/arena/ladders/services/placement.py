"""A new version's first match on a ladder, which is queued at once whatever the backlog.

It is played against the anchor, which is quick, and the one opponent whose rating is exact.
"""

from collections.abc import Sequence

from django.db.models import Q

from arena.games import lifecycle
from arena.jobs.models import Priority
from arena.ladders.models import Entry, Ladder
from arena.ladders.services import backlog, contenders
from arena.ladders.services.error_collector import ErrorCollector
from arena.ladders.services.worker_capacity import WorkerGroup
from matches.house_bots import ANCHOR_BOT

PLACEMENT_BOARDS = 2


def start_matches(groups: Sequence[WorkerGroup], failures: ErrorCollector) -> None:
    waiting = Entry.objects.playing().filter(awaits_debut=True, ladder__closed_at=None)
    rows = waiting.values_list("ladder", "version__needs").distinct()
    ready = {pk for pk, needs in rows if any(group.can_run(needs, False) for group in groups)}
    for ladder in Ladder.objects.filter(pk__in=ready) if ready else ():
        with failures.isolate(ladder):
            backlog.queue_matches(ladder, _plan(ladder, groups), Priority.PLACEMENT)


def _plan(ladder: Ladder, groups: Sequence[WorkerGroup]) -> list[backlog.PlannedMatch]:
    entries = ladder.entries.playing().filter(Q(awaits_debut=True) | Q(bot__name=ANCHOR_BOT))
    candidates = contenders.load_candidates(ladder, entries.order_by("pk"))
    anchor = next((each for each in candidates if each.contender.anchor), None)
    if anchor is None:
        return []  # It is still being checked under this ladder's rules.
    seconds = backlog.match_seconds(short=lifecycle.is_tournament_running())
    plans = []
    for new in candidates:
        needs = f"{new.needs} {anchor.needs}"
        if new is not anchor and any(group.can_run(needs, False) for group in groups):
            lineup = [new] + [anchor] * (ladder.sides - 1)
            board_seconds = sum(each.contender.seconds for each in lineup)
            seats = [(each.contender.id, each.version) for each in lineup]
            boards = backlog.boards_within(seconds, board_seconds, PLACEMENT_BOARDS)
            plans.append(backlog.PlannedMatch(seats, boards, new.contender.owners))
    return plans
