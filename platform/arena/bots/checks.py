"""Queueing checks. In a check, a version plays against itself before it meets other bots."""

import logging

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from arena.accounts.notices import send_notice
from arena.bots.limits import check_upload_size, find_higher_limits, get_job_needs
from arena.bots.models import Bot, Check, MatchSettingsModel, Version
from arena.jobs import queue
from arena.jobs.models import Job, Priority
from matches.clock import Clock
from matches.packages import Checklist
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from spades import Rules

log = logging.getLogger(__name__)

CHECK_JOB = "check"


@transaction.atomic
def ensure_check(
    version: Version, rules: Rules, clock: Clock, limits: ResourceLimits = DEFAULT_LIMITS
) -> Check:
    """Return the version's check under these settings, and queue it if it is new."""
    match_settings = Check.to_field_values(rules, clock, limits)
    # Look without the lock first. Callers ask for many bots in one transaction, and could deadlock.
    if existing := version.checks.filter(**match_settings).first():
        return existing
    # The lock prevents a race with the build's result, which queues the waiting checks.
    Bot.lock(version.bot_id)
    check, created = version.checks.get_or_create(**match_settings)
    if created:
        _start_check(check)
    return check


@transaction.atomic
def retry_check(check: Check) -> None:
    """Queue a failed check again, since some bots fail only occasionally."""
    Bot.lock(check.version.bot_id)
    failed = Check.objects.filter(pk=check.pk, state=Check.State.FAILED)
    if failed.update(state=Check.State.WAITING, report=None):
        check.refresh_from_db()
        _start_check(check)


def start_initial_check(
    version: Version, rules: Rules, clock: Clock, limits: ResourceLimits = DEFAULT_LIMITS
) -> None:
    """Make the check under these settings decide whether the version goes live."""
    version.checks.update(is_initial=False)
    check, created = version.checks.update_or_create(
        **Check.to_field_values(rules, clock, limits), defaults={"is_initial": True}
    )
    if created:
        _start_check(check)
    elif check.state == Check.State.FAILED:
        retry_check(check)
    elif check.state == Check.State.PASSED:
        finish_version(version, passed=True)


def check_under_higher_limits(version: Version, competition: MatchSettingsModel) -> None:
    """Let a ladder's or tournament's check decide on a version. The caller holds its bot's lock."""
    version.state = Version.State.CHECKING
    version.save(update_fields=["state"])
    start_initial_check(version, competition.rules, competition.clock, competition.limits)


def record_checklist(check: Check, checklist: Checklist) -> None:
    """Store a check's result, and its version's if it decides. The caller holds the bot's lock."""
    check.refresh_from_db(fields=["is_initial"])
    check.state = Check.State.PASSED if checklist.ok else Check.State.FAILED
    check.report, check.checklist = msgspec.to_builtins(checklist), checklist
    check.seconds_per_game = checklist.seconds_per_game
    check.seconds_to_start = checklist.seconds_to_start
    check.save(update_fields=["state", "report", "seconds_per_game", "seconds_to_start"])
    if not check.is_initial:
        return
    # Only the default limits are raised, or two competitions could hand it back and forth.
    if check.limits.is_default and (competition := find_higher_limits(check)):
        check_under_higher_limits(check.version, competition)
    else:
        finish_version(check.version, passed=checklist.ok)


def get_jobs(check: Check) -> QuerySet[Job]:
    return Job.objects.filter(kind=CHECK_JOB, subject=check.pk)


def enqueue_check(check: Check, version: Version, build: Job | None = None) -> None:
    """Queue a check. It takes its build's position, so that results come in the order of upload."""
    if too_large := check_upload_size(version, check.limits):
        check.version = version
        record_checklist(check, too_large)
        return
    # Nobody is waiting for the check of a house bot under other rules.
    is_routine = version.bot.house and not check.is_initial
    queue.build_job(
        CHECK_JOB,
        check.pk,
        needs=[version.needs, get_job_needs(check.limits)],
        house_only=version.bot.house,
        priority=Priority.ROUTINE if is_routine else Priority.UPLOAD,
        account_user_id=version.uploader_id,
        sort_key=build.sort_key if build else None,
    ).save()


def finish_version(version: Version, *, passed: bool) -> None:
    """Mark a version as ready or failed. The caller must hold its bot's lock."""
    version.state = Version.State.READY if passed else Version.State.FAILED
    version.save(update_fields=["state"])
    bot = version.bot
    if passed:
        update_live_version(bot)
    else:
        stage = "check" if version.package else "build"
        text = f"{version} failed its {stage}. The bot's page shows why."
        send_notice(bot.owners.all(), text, bot.get_absolute_url())
        if bot.house:
            log.warning("%s failed its %s. The status page tells operators why.", version, stage)


def update_live_version(bot: Bot) -> None:
    """Make the most recently requested of the bot's ready versions live."""
    ready = bot.versions.with_files().filter(state=Version.State.READY)
    bot.live_version = ready.order_by("requested_at", "number").last()
    bot.save(update_fields=["live_version"])


def _start_check(check: Check) -> None:
    """Queue the check if its version is built, or fail it if the build failed or was deleted.

    While the version is still building, the build's result will queue the check.
    """
    version = Version.objects.select_related("bot").get(pk=check.version_id)
    if version.package:
        enqueue_check(check, version)
    elif not version.is_pending:
        check.state = Check.State.FAILED
        check.save(update_fields=["state"])
