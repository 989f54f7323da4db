"""Where a version runs. The site stores one build, and other environments make their own."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from arena.bots.limits import get_reference_check
from arena.bots.models import Bot, EnvironmentFailure, Version
from arena.jobs import job_needs
from arena.jobs.models import Worker
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from matches.worker.protocol import PackageOrigin
from spades import Rules

# While a version has jobs, a lasting failure recurs. An older one has probably been fixed.
FAILURES_SHOWN_FOR = timedelta(days=7)


def get_origin(version: Version, limits: ResourceLimits = DEFAULT_LIMITS) -> PackageOrigin | None:
    """Return what lets a worker in another environment run the version, if it needs anything.

    `limits` are the job's. If they are too low, that is the bot's fault, and not the environment's.
    """
    is_compiled = job_needs.is_compiled(version.needs)
    if not (is_compiled or version.environment):
        return None
    source = version.digest if is_compiled and version.source else None
    # The bot's rule set may have changed since the version was checked.
    check = get_reference_check(version)
    rules = check.rule_options if check else Rules.named(version.bot.rule_set).to_dict()
    limits = limits.raised_to(check.limits if check else DEFAULT_LIMITS)
    return PackageOrigin(version.language, version.environment, source, rules, limits)


def get_files(version: Version) -> dict[str, str]:
    """Return the stored files that a worker may need to run the version, by digest."""
    files = {version.package_digest: str(version.package)}
    if job_needs.is_compiled(version.needs) and version.source:
        files[version.digest] = str(version.source)
    return files


def get_compiled_needs(language: str, builder: Worker) -> str:
    built_with = [builder.machine]
    # Only workers that build for themselves can take over after a toolchain is upgraded. An older
    # builder may have none beside it, so its build is not tied to its toolchain.
    if builder.system:
        built_with.append(builder.toolchains.get(language, ""))
    return job_needs.join([language, *map(job_needs.make_built_word, built_with)])


@transaction.atomic
def record_failure(version: Version, worker: Worker, log: str) -> str:
    """Keep the version's new jobs from workers like this one for a while. Return the exclusion."""
    Bot.lock(version.bot_id)
    version.refresh_from_db(fields=["needs"])
    environment = worker.get_environment(version.language)
    # The worker that built the version may differ from this one only in its instruction sets.
    exact_environment = worker.get_environment(version.language, with_cpu_features=True)
    exclusion = job_needs.make_exclusion(version.language, exact_environment)
    version.needs = job_needs.join([version.needs, exclusion])
    version.save(update_fields=["needs"])
    version.environment_failures.update_or_create(
        environment=environment, defaults={"log": log, "failed_at": timezone.now()}
    )
    return exclusion


def get_recent_failures(version: Version) -> QuerySet[EnvironmentFailure]:
    since = timezone.now() - FAILURES_SHOWN_FOR
    return version.environment_failures.filter(failed_at__gt=since).order_by("-failed_at")
