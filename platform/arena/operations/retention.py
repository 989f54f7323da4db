"""Deletes old logs, replays and expired rows, so that the disk does not fill. Results are kept."""

import time
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from arena.assignments.services.collection import delete_released_sources
from arena.bots.fingerprints import add_missing_fingerprints
from arena.common import rate_limits, repeated_forms
from arena.games.models import Game, Match
from arena.jobs.models import Worker
from arena.ladders.services.error_collector import ErrorCollector
from arena.reviews.services import delete_expired_reviews
from arena.tables.tasks import delete_expired_tables

BATCH_SIZE = 100
TIME_LIMIT_SECONDS = 20
KEEP_WORKERS_FOR = timedelta(days=7)


def delete_expired_data() -> None:
    now = timezone.now()
    with ErrorCollector() as errors:
        if days := settings.SPAR_KEEP_LOGS_DAYS:
            old = Match.objects.filter(finished_at__lt=now - timedelta(days=days))
            _delete_files(old, "logs_expired", "log_file", errors)
        if days := settings.SPAR_KEEP_REPLAYS_DAYS:
            # A tournament's replays are kept, as the evidence for its results.
            old = Match.objects.filter(
                finished_at__lt=now - timedelta(days=days),
                kind__in=[Match.Kind.LADDER, Match.Kind.CHALLENGE],
            )
            _delete_files(old, "replays_expired", "replay_file", errors)
        delete_expired_tables()
        delete_expired_reviews()
        Worker.objects.filter(seen_at__lt=now - KEEP_WORKERS_FOR).delete()
        Session.objects.filter(expire_date__lt=now).delete()
        rate_limits.delete_expired()
        repeated_forms.delete_expired()
        delete_released_sources()
        add_missing_fingerprints()


def _delete_files(matches: QuerySet[Match], flag: str, field: str, errors: ErrorCollector) -> None:
    """Delete the files that the games' `field` names, and set `flag` on their matches.

    A match with a file that cannot be deleted is left for the next pass.
    """
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    due = matches.filter(**{flag: False}).values_list("pk", flat=True)
    failed: set[int] = set()
    while time.monotonic() < deadline and (batch := set(due.exclude(pk__in=failed)[:BATCH_SIZE])):
        games = Game.objects.filter(match__in=batch).exclude(**{field: ""})
        # Delete the files first, so that after an interruption the rows still name what is left.
        for match_id, name in list(games.values_list("match", field)):
            try:
                default_storage.delete(name)
            except Exception as error:
                errors.add("Deleting a file", error)
                failed.add(match_id)
                # During an outage of the storage, each file may take long to fail.
                if time.monotonic() > deadline:
                    return
        games.filter(match__in=batch - failed).update(**{field: ""})
        Match.objects.filter(pk__in=batch - failed).update(**{flag: True})
