"""The jobs that a tournament waits for, and retrying those that failed."""

from django.db.models import QuerySet

from arena.accounts.models import User
from arena.bots import checks, versions
from arena.common.rate_limits import RateLimit, hit
from arena.games import lifecycle
from arena.jobs import queue
from arena.jobs.models import Job
from arena.tournaments.models import Tournament
from arena.tournaments.services import entry_checks, results
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_organiser
from arena.tournaments.services.revisions import new_revision

RETRY_LIMIT = RateLimit("retries", count=60, seconds=3600)


def get_jobs(tournament: Tournament) -> QuerySet[Job]:
    """Return the builds and checks of the entries that can change, and its matches' jobs."""
    match_jobs = lifecycle.get_jobs(results.get_unsettled_matches(tournament))
    if not tournament.is_before_start and not tournament.is_gauntlet:
        return match_jobs
    entries = entry_checks.get_entries_being_checked().filter(tournament=tournament)
    build_jobs = Job.objects.filter(
        kind=versions.BUILD_JOB, subject__in=entries.values("latest_check__version")
    )
    check_jobs = Job.objects.filter(
        kind=checks.CHECK_JOB, subject__in=entries.values("latest_check")
    )
    if not tournament.is_gauntlet:
        return build_jobs | check_jobs
    opponents = [opponent.version_id for opponent in tournament.opponents]
    build_jobs |= Job.objects.filter(kind=versions.BUILD_JOB, subject__in=opponents)
    return build_jobs | check_jobs | match_jobs


def retry_failed_jobs(tournament: Tournament, user: User) -> None:
    require_organiser(tournament, user)
    with new_revision(tournament):
        hit(RETRY_LIMIT, user)
        if queue.retry(get_jobs(tournament)):
            log_action(tournament, user, "retried the failed jobs")
