"""Tells the operator why a house bot does not play. It has no owner who would get a notice."""

from django.db.models import F

from arena.bots import versions
from arena.bots.models import Version
from arena.jobs.queue import WAITING_FOR_INDEX
from matches.house_bots import EXPERT_BOT

_SAME_PYTHON = "run the workers on the same version of Python as the sandbox has"


def find_problems() -> list[str]:
    """Describe each house bot whose newest version has failed, or waits for the package index."""
    # While a version is being built, an older one may be live.
    house = Version.objects.filter(bot__house=True, bot__retired=False).select_related("bot")
    newer = house.exclude(bot__live_version__requested_at__gte=F("requested_at"))
    newest = {version.bot_id: version for version in newer.order_by("requested_at")}
    return list(filter(None, map(_describe, newest.values())))


def _describe(version: Version) -> str:
    if versions.get_jobs(version).filter(error=WAITING_FOR_INDEX).exists():
        return (
            f"{version} needs NumPy 2, and the package index does not answer. It will join by "
            f"itself once the index does. Check SPAR_PYTHON_INDEX, or {_SAME_PYTHON}."
        )
    if version.state != Version.State.FAILED:
        return ""
    check = version.checks.filter(is_initial=True).first()
    failure = check.checklist.failure if check and check.checklist else None
    if failure is None:
        cause = f"could not be built: {version.build_log.strip()[-500:]}"
    elif version.bot.name == EXPERT_BOT and not version.pins:
        cause = (
            "needs NumPy 2, which could not be installed. Allow numpy in SPAR_PYTHON_PACKAGES "
            f"and check that SPAR_PYTHON_INDEX has it, or {_SAME_PYTHON}."
        )
    else:
        cause = f"failed its check. {failure.message}"
    return f"{version} {cause} It is tried again each time that the arena starts."
