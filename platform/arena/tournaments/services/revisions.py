"""How a change to a tournament reaches its spectators.

Every change is made in a `changing` block, which raises the tournament's `revision`. Open pages
poll for that number, and what they share is cached under it. Once the tournament is under way,
`running.update_tournament` then brings the draw and the standings up to date, without holding the lock, and
notes the revision in `updated_revision`. If the process dies in between, the two numbers differ,
and the scheduler does the update.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.tournaments.models import Tournament
from arena.tournaments.services import rounds, store


@contextmanager
def changing(tournament: Tournament) -> Iterator[None]:
    """Like `ledger.lock_tournament`, it saves no field that the block has not saved."""
    with store.lock_tournament(tournament):
        yield
        store.save(tournament, revision=tournament.revision + 1)
    if tournament.needs_update:
        rounds.update_tournament(tournament)
