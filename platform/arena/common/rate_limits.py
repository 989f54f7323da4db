"""Fixed-window rate limiting. A window starts with the first action that is counted in it.

Each app defines its own limits. Those on signing in are in `arena.accounts.rate_limits`.
"""

import hashlib
import math
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import AbstractUser
from django.db.models import F
from django.utils import timezone

from arena.common.exceptions import UserError
from arena.common.formatting import format_duration
from arena.common.models import RateLimitCounter


@dataclass(frozen=True)
class RateLimit:
    name: str
    """What is counted, as a plural that fits "Too many ...". It must be unique."""
    count: int
    seconds: int


class RateLimitExceeded(UserError):
    def __init__(self, limit: RateLimit, wait_seconds: int) -> None:
        super().__init__(
            f"Too many {limit.name}: the limit is {limit.count} in "
            f"{format_duration(limit.seconds)}. Try again in {format_duration(wait_seconds)}.",
            status=429,
        )
        self.headers["Retry-After"] = str(wait_seconds)


def hit(limit: RateLimit, subject: AbstractUser | str, amount: int = 1) -> None:
    """Count one action, or one that is worth `amount`, or raise `RateLimitExceeded`.

    `subject` is a user, or any text such as an IP address. Staff users have no limits.
    """
    if isinstance(subject, AbstractUser) and subject.is_staff:
        return
    now, key = timezone.now(), _make_key(limit, subject)
    counter = RateLimitCounter.objects.filter(key=key)
    below_limit = counter.filter(expires__gt=now, used__lte=limit.count - amount)
    # One conditional UPDATE, so that two processes cannot both get the last allowed action.
    if below_limit.update(used=F("used") + amount):
        return
    # A new window may be due. Each step is its own query, so no lock is held between them.
    expires = now + timedelta(seconds=limit.seconds)
    if not counter.filter(expires__lte=now).update(used=0, expires=expires):
        RateLimitCounter.objects.bulk_create(
            [RateLimitCounter(key=key, expires=expires)], ignore_conflicts=True
        )
    if not below_limit.update(used=F("used") + amount):
        ends = counter.values_list("expires", flat=True).first() or expires
        raise RateLimitExceeded(limit, math.ceil((ends - now).total_seconds()))


def delete_expired() -> None:
    RateLimitCounter.objects.filter(expires__lte=timezone.now()).delete()


def refund(limit: RateLimit, subject: AbstractUser | str) -> None:
    """Undo one `hit`, for an action that turned out not to count."""
    counter = RateLimitCounter.objects.filter(key=_make_key(limit, subject), used__gt=0)
    counter.update(used=F("used") - 1)


def _make_key(limit: RateLimit, subject: AbstractUser | str) -> str:
    label = f"text {subject}" if isinstance(subject, str) else f"user {subject.pk}"
    return hashlib.sha256(f"{limit.name}\n{label}".encode(errors="replace")).hexdigest()
