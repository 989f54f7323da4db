"""How a change to a tournament reaches its spectators.

Every change is made in a `new_revision` block, which increases the tournament's `revision`. Open
pages poll for that number, and what they share is cached under it. If the tournament is in
progress, `rounds.update_tournament` then brings the draw and the standings up to date without
holding the lock, and notes the revision in `updated_revision`. If the process dies in between, the
two numbers differ, and the scheduler does the update.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.tournaments.models import Tournament
from arena.tournaments.services import rounds, store


@contextmanager
def new_revision(tournament: Tournament) -> Iterator[None]:
    """Lock and reload the tournament, run the block, and publish its changes as a new revision.

    This saves only `revision`. The block must save the fields that it changes, with `store.save`.
    """
    with store.lock_tournament(tournament):
        yield
        store.save(tournament, revision=tournament.revision + 1)
    if tournament.needs_update:
        rounds.update_tournament(tournament)
