"""What the scheduler does for ladders. Each step finds its own work, so none can be missed.

While there is no work, a pass is a few reads and no write.
"""

import time

from django.db.models import F

from arena.ladders import capacity, entries, feeding, fitting, placement, seasons, tallying
from arena.ladders.failures import Failures
from arena.ladders.models import Ladder

# A large backlog of results is spread over several calls, so that other work goes on.
TALLY_SECONDS = 1.0


def prepare() -> None:
    """Run at start-up, once the house bots exist."""
    seasons.open_standard_ladders()
    # This release may fit or pair differently from the last, and a resting ladder would not notice.
    for ladder in Ladder.objects.filter(closed_at=None):
        ladder.note_change()


def advance() -> bool:
    """Do what is due, and return whether a refit was put off until a little later."""
    postponed = False
    with Failures() as failures:
        with failures.isolate("New bots"):
            entries.join_new_bots()
        entries.follow_bots(failures)
        _take_in_results(failures)
        # Before fitting, which can be slow, so that the workers have something to do meanwhile.
        if groups := capacity.worker_groups():
            placement.start_matches(groups, failures)
            feeding.top_up(groups, failures)
        for ladder in Ladder.objects.exclude(changes=F("fitted_changes")):
            with failures.isolate(ladder):
                if fitting.is_due(ladder):
                    fitting.refit(ladder)
                else:
                    postponed = True
    return postponed


def _take_in_results(failures: Failures) -> None:
    if not (waiting := tallying.waiting()):
        return
    for ladder in Ladder.objects.filter(venue__in=list(waiting)):
        deadline, ended = time.monotonic() + TALLY_SECONDS, waiting[ladder.venue_id]
        with failures.isolate(ladder):
            while ended and time.monotonic() < deadline:
                tallying.take_in(ladder, ended)
                del ended[: tallying.MATCHES_AT_ONCE]
