"""An in-process cache that builds a value once per revision, however many spectators ask for it.

Django's cache would copy the value for every reader, and let several threads build it at once.
"""

import threading
import time
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, Protocol, TypeVar

# Even a current value expires, because a user or a bot can be renamed without a new revision.
MAX_AGE_SECONDS = 60


class HasRevision(Protocol):
    @property
    def revision(self) -> int: ...


T = TypeVar("T", bound=HasRevision)


class _Item(Generic[T]):
    def __init__(self) -> None:
        self.lock = threading.Lock()
        # The value, and when it was built.
        self.latest: tuple[T | None, float] = None, 0.0


class RevisionCache(Generic[T]):
    def __init__(self, size: int) -> None:
        self._lock = threading.Lock()
        self._get_item = lru_cache(size)(lambda key: _Item[T]())

    def get(
        self,
        key: Hashable,
        revision: int,
        build: Callable[[], T],
        get_max_lag: Callable[[T], float],
    ) -> T:
        """Return the value for this revision, or an older one within its allowed lag in seconds.

        A reader who allows any lag also gets the older value while another thread builds the next.
        """
        with self._lock:
            item = self._get_item(key)
        # `get_max_lag` may query the database, so no lock is held while it runs.
        value, built_at = item.latest
        if value:
            max_age = MAX_AGE_SECONDS if value.revision >= revision else get_max_lag(value)
            if max_age and (time.monotonic() - built_at < max_age or item.lock.locked()):
                return value
        with item.lock:
            newer, _ = item.latest
            if newer and newer is not value and newer.revision >= revision:
                return newer
            value = build()
            item.latest = value, time.monotonic()
            return value

    def clear(self) -> None:
        self._get_item.cache_clear()
