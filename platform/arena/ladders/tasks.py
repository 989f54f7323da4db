"""The scheduler's tasks for ladders.

Each step finds its own work in the database, so no work is lost if the scheduler stops. When there
is no work, a pass makes a few reads and no writes.
"""

import time

from django.db.models import F

from arena.ladders.models import Ladder
from arena.ladders.ratings import refit, running_totals
from arena.ladders.services import (
    entries,
    entry_sync,
    matchmaking,
    placement,
    seasons,
    worker_capacity,
)
from arena.ladders.services.error_collector import ErrorCollector

# A large number of results is counted over several passes, so that the other steps keep running.
MAX_COUNTING_SECONDS = 1.0


def prepare_ladders() -> None:
    """Open the standard ladders. This runs at start-up, after the house bots have been created."""
    seasons.open_standard_ladders()
    # An upgrade may change how ratings or pairings are computed, so idle ladders are refreshed too.
    for ladder in Ladder.objects.filter(closed_at=None):
        ladder.mark_changed()


def advance_ladders() -> bool:
    """Run one pass: update the entries, count results, queue matches and refit the ratings.

    Return whether a refit was postponed. The scheduler must then run this again soon, even if
    nothing in the database changes.
    """
    postponed = False
    with ErrorCollector() as errors:
        with errors.collect("New bots"):
            entries.enter_new_bots()
        entry_sync.sync_stale_entries(errors)
        _count_ended_matches(errors)
        # A fit can be slow, so matches are queued first to keep the workers busy during it.
        if groups := worker_capacity.get_worker_groups():
            placement.queue_placement_matches(groups, errors)
            matchmaking.fill_backlog(groups, errors)
        for ladder in Ladder.objects.exclude(changes=F("fitted_changes")):
            with errors.collect(ladder):
                if refit.is_due(ladder):
                    refit.refit_ratings(ladder)
                else:
                    postponed = True
    return postponed


def _count_ended_matches(errors: ErrorCollector) -> None:
    if not (ids_by_venue := running_totals.get_untallied_matches()):
        return
    for ladder in Ladder.objects.filter(venue__in=list(ids_by_venue)):
        deadline = time.monotonic() + MAX_COUNTING_SECONDS
        match_ids = ids_by_venue[ladder.venue_id]
        with errors.collect(ladder):
            while match_ids and time.monotonic() < deadline:
                running_totals.count_matches(ladder, match_ids)
                del match_ids[: running_totals.BATCH_SIZE]
