"""Which limits apply to a version: the operator's caps, and those of ladders and tournaments.

A version is first checked under the default limits. If it exceeds them, and its bot is entered
where they are higher, its check there decides instead whether it goes live.
"""

from collections.abc import Iterable
from typing import Any

from django.conf import settings

from arena.bots.models import Bot, Check, MatchSettingsModel, Version
from arena.bots.signals import find_competitions
from arena.jobs import job_needs
from matches.packages import CheckFailure, Checklist, CheckStep
from matches.resource_limits import DEFAULT_LIMITS, MIB, ResourceLimits
from matches.worker.protocol import LIMITS_FEATURE

TOO_LARGE = "too_large"
# The limits that may cause each kind of failure. Java and Node crash when their heap is full.
LIMITS_BY_FAILURE = {
    "memory": ("memory_mb",),
    "crash": ("memory_mb",),
    "no_start": ("start_seconds", "memory_mb"),
    TOO_LARGE: ("upload_mb",),
}


def get_caps() -> ResourceLimits:
    """Return the highest limits that a ladder or tournament may have."""
    return ResourceLimits(
        settings.SPAR_MAX_MEMORY_MB, settings.SPAR_MAX_START_SECONDS, settings.SPAR_MAX_UPLOAD_MB
    )


def get_max_upload_mb() -> int:
    """Return the size of the largest upload that could play anywhere in this arena."""
    highest = max((each.upload_mb for each in _get_competitions(None)), default=0)
    return max(DEFAULT_LIMITS.upload_mb, min(highest, get_caps().upload_mb))


def get_reference_check(version: Version) -> Check | None:
    """Return the check that best shows what the version accepts: if possible, one that passed."""
    checks = version.checks.defer("report").order_by("-is_initial", "pk")
    return checks.filter(state=Check.State.PASSED).first() or checks.first()


def get_job_needs(limits: ResourceLimits) -> str:
    """Return what keeps a job from the workers that would apply the default limits instead."""
    applied, default = ((each.memory_mb, each.start_seconds) for each in (limits, DEFAULT_LIMITS))
    return "" if applied == default else job_needs.FEATURE + LIMITS_FEATURE


def check_upload_size(version: Version, limits: ResourceLimits) -> Checklist | None:
    """Return a failed checklist if the version is too large for these limits."""
    if version.upload_size <= limits.upload_bytes:
        return None
    size = -(-version.upload_size * 10 // MIB) / 10  # Rounded up, so that it is above the limit.
    failure = CheckFailure(
        TOO_LARGE,
        f"The upload is {size:g} MiB, and the limit here is {limits.upload_mb} MiB.",
        "Remove the files that the bot does not use, or make its data smaller.",
    )
    return Checklist(False, [CheckStep("size", False, "The upload is too large.")], failure)


def may_need_higher_limits(check: Check) -> bool:
    """Whether a check's failure points to a limit so clearly that its author should be told."""
    failure = check.checklist.failure if check.checklist else None
    if failure is None:
        return False
    is_slow_start = failure.kind == "no_start" and "did not answer hello" in failure.message
    return is_slow_start or failure.kind in ("memory", TOO_LARGE)


def find_higher_limits(
    failed: Check, competitions: Iterable[MatchSettingsModel] | None = None
) -> MatchSettingsModel | None:
    """Return a ladder or tournament that allows more of what a failed check may have lacked.

    By default it is chosen from those that the version's bot is entered in.
    """
    failure = failed.checklist.failure if failed.checklist else None
    if failure is None or failure.kind not in LIMITS_BY_FAILURE:
        return None

    def get_values(each: MatchSettingsModel) -> list[int]:
        return [max(getattr(each, n), getattr(failed, n)) for n in LIMITS_BY_FAILURE[failure.kind]]

    if competitions is None:
        competitions = _get_competitions(failed.version.bot)
    best = max(competitions, key=get_values, default=None)
    return best if best and get_values(best) > get_values(failed) else None


def _get_competitions(bot: Bot | None) -> list[MatchSettingsModel]:
    answers: list[tuple[Any, Any]] = find_competitions.send(Bot, bot=bot)
    return [each for _, found in answers for each in found]
