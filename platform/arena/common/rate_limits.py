"""Rate limits: so many acts in a period that begins with the first of them."""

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
    """What is counted, as a plural that fits "Too many ...". It also tells limits apart."""
    count: int
    seconds: int


class RateLimitExceeded(UserError):
    def __init__(self, limit: RateLimit, wait: int) -> None:
        super().__init__(
            f"Too many {limit.name}: the limit is {limit.count} in {format_duration(limit.seconds)}. "
            f"Try again in {format_duration(wait)}.",
            status=429,
        )
        self.headers["Retry-After"] = str(wait)


def hit(limit: RateLimit, who: AbstractUser | str) -> None:
    """Count one act by a user, or under any text such as an address, or raise LimitReached."""
    if isinstance(who, AbstractUser) and who.is_staff:
        return
    now, key = timezone.now(), _key(limit, who)
    running = RateLimitCounter.objects.filter(key=key, expires__gt=now, used__lt=limit.count)
    # One conditional UPDATE, so that two processes cannot both take the last turn.
    if running.update(used=F("used") + 1):
        return
    # A period may be beginning. Each step stands alone, so no lock is held between them.
    expires = now + timedelta(seconds=limit.seconds)
    counter = RateLimitCounter.objects.filter(key=key)
    if not counter.filter(expires__lte=now).update(used=0, expires=expires):
        RateLimitCounter.objects.bulk_create(
            [RateLimitCounter(key=key, expires=expires)], ignore_conflicts=True
        )
    if not running.update(used=F("used") + 1):
        ends = counter.values_list("expires", flat=True).first() or expires
        raise RateLimitExceeded(limit, math.ceil((ends - now).total_seconds()))


def delete_expired() -> None:
    RateLimitCounter.objects.filter(expires__lte=timezone.now()).delete()


def refund(limit: RateLimit, who: AbstractUser | str) -> None:
    """Take back one act that turned out not to count."""
    RateLimitCounter.objects.filter(key=_key(limit, who), used__gt=0).update(used=F("used") - 1)


def _key(limit: RateLimit, who: AbstractUser | str) -> str:
    subject = f"text {who}" if isinstance(who, str) else f"user {who.pk}"
    return hashlib.sha256(f"{limit.name}\n{subject}".encode(errors="replace")).hexdigest()
