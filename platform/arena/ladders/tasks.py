"""What the scheduler does for ladders. Each step finds its own work, so none can be missed.

While there is no work, a pass is a few reads and no write.
"""

import time

from django.db.models import F

from arena.ladders.models import Ladder
from arena.ladders.ratings import elo_fit, running_totals
from arena.ladders.services import entries, matchmaking, placement, seasons, worker_capacity
from arena.ladders.services.error_collector import ErrorCollector

# A large backlog of results is spread over several calls, so that other work goes on.
MAX_COUNTING_SECONDS = 1.0


def prepare_ladders() -> None:
    """Run at start-up, once the house bots exist."""
    seasons.open_standard_ladders()
    # This release may fit or pair differently from the last, and a resting ladder would not notice.
    for ladder in Ladder.objects.filter(closed_at=None):
        ladder.mark_changed()


def advance_ladders() -> bool:
    """Do what is due, and return whether a refit_ratings was put off until a little later."""
    postponed = False
    with ErrorCollector() as failures:
        with failures.isolate("New bots"):
            entries.enter_new_bots()
        entries.sync_entries(failures)
        _take_in_results(failures)
        # Before fitting, which can be slow, so that the workers have something to do meanwhile.
        if groups := worker_capacity.worker_groups():
            placement.start_matches(groups, failures)
            matchmaking.top_up(groups, failures)
        for ladder in Ladder.objects.exclude(changes=F("fitted_changes")):
            with failures.isolate(ladder):
                if elo_fit.is_due(ladder):
                    elo_fit.refit_ratings(ladder)
                else:
                    postponed = True
    return postponed


def _take_in_results(failures: ErrorCollector) -> None:
    if not (waiting := running_totals.get_untallied_matches()):
        return
    for ladder in Ladder.objects.filter(venue__in=list(waiting)):
        deadline, ended = time.monotonic() + MAX_COUNTING_SECONDS, waiting[ladder.venue_id]
        with failures.isolate(ladder):
            while ended and time.monotonic() < deadline:
                running_totals.count_matches(ladder, ended)
                del ended[: running_totals.MATCHES_AT_ONCE]
