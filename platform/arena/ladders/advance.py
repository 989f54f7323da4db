"""What the scheduler does for ladders. Each step finds its own work, so none can be missed."""

import time

from django.db.models import F

from arena.jobs.models import Worker
from arena.ladders import entries, feeding, fitting, seasons, tallying
from arena.ladders.models import Ladder

# A large backlog of results is spread over several calls, so that other work goes on.
TALLY_SECONDS = 1.0


def prepare() -> None:
    """Run at start-up, once the house bots exist."""
    seasons.open_standard_ladders()
    # This release may fit differently from the last, and a settled ladder would never find out.
    for ladder in Ladder.objects.filter(closed_at=None, games__gt=0):
        ladder.note_change()


def advance() -> None:
    entries.join_new_bots()
    entries.follow_bots()
    _take_in_results()
    # Before fitting, which can be slow, so that the workers have something to do meanwhile.
    if workers := list(Worker.objects.present()):
        feeding.start_debuts(workers)
        feeding.top_up(workers)
    for ladder in Ladder.objects.exclude(changes=F("fitted_changes")):
        if fitting.is_due(ladder):
            fitting.refit(ladder)


def _take_in_results() -> None:
    for ladder in Ladder.objects.filter(venue__in=list(tallying.waiting())):
        deadline = time.monotonic() + TALLY_SECONDS
        while tallying.take_in(ladder) == tallying.MATCHES_AT_ONCE and time.monotonic() < deadline:
            pass
