"""What spectators share is made once for each revision in a process, however many are watching.

Django's cache would copy it for every reader, and would let several threads make it at once.
"""

import threading
import time
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, Protocol, TypeVar

# Only names that change outside the tournament can go out of date in this time.
MAX_AGE_SECONDS = 60


class Revised(Protocol):
    @property
    def revision(self) -> int: ...


T = TypeVar("T", bound=Revised)


class _Slot(Generic[T]):
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.value: T | None = None
        self.made_at = 0.0


class RevisionCache(Generic[T]):
    def __init__(self, size: int) -> None:
        self._lock = threading.Lock()
        self._slot = lru_cache(size)(lambda key: _Slot[T]())

    def get(
        self, key: Hashable, revision: int, make: Callable[[], T], max_lag: Callable[[T], float]
    ) -> T:
        """The value for this revision, or an earlier one that is younger than `max_lag` seconds."""
        with self._lock:
            slot = self._slot(key)
        with slot.lock:
            value, age = slot.value, time.monotonic() - slot.made_at
            if value and age < (MAX_AGE_SECONDS if value.revision >= revision else max_lag(value)):
                return value
            slot.value, slot.made_at = make(), time.monotonic()
            return slot.value

    def clear(self) -> None:
        self._slot.cache_clear()
