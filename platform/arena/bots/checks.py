"""Checks: a version plays against itself before it plays against anyone else."""

from django.db import transaction
from django.db.models import QuerySet

from arena.accounts.notices import send_notice
from arena.bots.models import Bot, Check, Version
from arena.jobs import queue
from arena.jobs.models import Job, Priority
from matches.clock import Clock
from spades import Rules

CHECK_JOB = "check"


@transaction.atomic
def ensure_check(version: Version, rules: Rules, clock: Clock) -> Check:
    """The version's check under these rules and this clock, which is queued if it is new."""
    terms = Check.to_field_values(rules, clock)
    # Without the lock, since callers ask for many bots in one transaction and could deadlock.
    if known := version.checks.filter(**terms).first():
        return known
    # The lock keeps this from crossing with the build's result, which queues waiting checks.
    Bot.lock(version.bot_id)
    check, new = version.checks.get_or_create(**terms)
    if new:
        _start(check)
    return check


@transaction.atomic
def retry_check(check: Check) -> None:
    """Give a failed check another try, for a bot that fails only now and then."""
    Bot.lock(check.version.bot_id)
    failed = Check.objects.filter(pk=check.pk, state=Check.State.FAILED)
    if failed.update(state=Check.State.WAITING, report=None):
        check.refresh_from_db()
        _start(check)


def start_initial_check(version: Version, rules: Rules, clock: Clock) -> None:
    """Let the check under these terms decide whether the version goes live."""
    version.checks.update(is_initial=False)
    check, new = version.checks.update_or_create(
        **Check.to_field_values(rules, clock), defaults={"is_initial": True}
    )
    if new:
        _start(check)
    elif check.state == Check.State.FAILED:
        retry_check(check)
    elif check.state == Check.State.PASSED:
        finish_version(version, passed=True)


def get_jobs(check: Check) -> QuerySet[Job]:
    return Job.objects.filter(kind=CHECK_JOB, subject=check.pk)


def enqueue(check: Check, version: Version, build: Job | None = None) -> None:
    """A check that follows a build takes its place in the queue, so verdicts come in order."""
    # Nobody waits for a house bot to be tried under the variants.
    routine = version.bot.house and not check.is_initial
    queue.build_job(
        CHECK_JOB,
        check.pk,
        needs=[version.needs],
        house_only=version.bot.house,
        priority=Priority.ROUTINE if routine else Priority.UPLOAD,
        account_user_id=version.uploader_id,
        sort_key=build.sort_key if build else None,
    ).save()


def finish_version(version: Version, *, passed: bool) -> None:
    """Settle a version's fate. The caller holds its bot's lock."""
    version.state = Version.State.READY if passed else Version.State.FAILED
    version.save(update_fields=["state"])
    bot = version.bot
    if passed:
        update_live_version(bot)
    else:
        stage = "check" if version.package else "build"
        text = f"{version} failed its {stage}. Its page says why."
        send_notice(bot.owners.all(), text, bot.get_absolute_url())


def update_live_version(bot: Bot) -> None:
    ready = bot.versions.filter(state=Version.State.READY)
    bot.live_version = ready.order_by("requested_at", "number").last()
    bot.save(update_fields=["live_version"])


def _start(check: Check) -> None:
    version = Version.objects.select_related("bot").get(pk=check.version_id)
    if version.package:
        enqueue(check, version)
    elif version.state == Version.State.FAILED:
        check.state = Check.State.FAILED
        check.save(update_fields=["state"])
