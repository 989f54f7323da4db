"""Removes old logs and replays, so that the disk does not fill. It never touches a result."""

import time
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from arena.common import rate_limits
from arena.games.models import Game, Match
from arena.jobs.models import Worker

BATCH = 100
SWEEP_SECONDS = 20
FORGET_WORKERS_AFTER = timedelta(days=7)


def delete_expired_data() -> None:
    now = timezone.now()
    if days := settings.SPAR_KEEP_LOGS_DAYS:
        old = Match.objects.filter(finished_at__lt=now - timedelta(days=days))
        _expire(old, "logs_expired", "log_file")
    if days := settings.SPAR_KEEP_REPLAYS_DAYS:
        # A tournament's replays are its record, and stay.
        old = Match.objects.filter(
            finished_at__lt=now - timedelta(days=days),
            kind__in=[Match.Kind.LADDER, Match.Kind.CHALLENGE],
        )
        _expire(old, "replays_expired", "replay_file")
    Worker.objects.filter(seen_at__lt=now - FORGET_WORKERS_AFTER).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    rate_limits.delete_expired()


def _expire(matches: QuerySet[Match], flag: str, field: str) -> None:
    deadline = time.monotonic() + SWEEP_SECONDS
    due = matches.filter(**{flag: False}).values_list("pk", flat=True)
    while time.monotonic() < deadline and (batch := list(due[:BATCH])):
        games = Game.objects.filter(match__in=batch).exclude(**{field: ""})
        # Files first: if this is cut short, the rows are still there to say what is left.
        for name in list(games.values_list(field, flat=True)):
            default_storage.delete(name)
        games.update(**{field: ""})
        Match.objects.filter(pk__in=batch).update(**{flag: True})
