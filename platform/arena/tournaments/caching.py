"""What spectators share is worked out once for each revision, however many are watching."""

from collections.abc import Callable
from typing import TypeVar, cast

from django.core.cache import cache

from arena.tournaments.models import Tournament

T = TypeVar("T")

# Only names that change outside the tournament can go out of date in this time.
SECONDS = 60


def once_a_revision(tournament: Tournament, name: str, make: Callable[[], T]) -> T:
    # A restored database can give an id out again, but not with the same time of creation.
    identity = f"{tournament.pk}:{tournament.created_at.timestamp()}:{tournament.revision}"
    return cast(T, cache.get_or_set(f"tournament:{identity}:{name}", make, SECONDS))
