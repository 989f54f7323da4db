"""Whether a version plays in the tournaments that its bot has entered. Only owners see this.

A version that has passed its initial check can still fail a tournament's, or come too late for it.
"""

from dataclasses import dataclass
from enum import StrEnum

from arena.bots.models import Check, Version
from arena.tournaments.models import BEFORE_START, IN_PROGRESS, Entry
from arena.tournaments.services.entry_checks import get_entries_with_new_version


class Outcome(StrEnum):
    PLAYS = "plays"
    CHECKING = "checking"
    FAILED = "failed"
    TOO_LATE = "too-late"


@dataclass(frozen=True)
class VersionStatus:
    entry: Entry
    outcome: Outcome


def get_status_context(version: Version) -> dict[str, object]:
    """Return the context for `includes/version_statuses.html`."""
    statuses = _get_statuses(version)
    is_checking = any(status.outcome == Outcome.CHECKING for status in statuses)
    return {"version": version, "statuses": statuses, "is_checking": is_checking}


def _get_statuses(version: Version) -> list[VersionStatus]:
    """Return one status for each unfinished tournament in which the version plays or should."""
    entries = Entry.objects.filter(
        bot=version.bot_id,
        bot__retired=False,
        state=Entry.State.ENTERED,
        tournament__state__in=[*BEFORE_START, *IN_PROGRESS],
    )
    entries = entries.select_related("bot", "tournament", "version", "latest_check")
    entries = entries.defer("tournament__snapshot", "latest_check__report").order_by("pk")
    outcomes = ((entry, _get_outcome(entry, version)) for entry in entries)
    return [VersionStatus(entry, outcome) for entry, outcome in outcomes if outcome]


def _get_outcome(entry: Entry, version: Version) -> Outcome | None:
    check = entry.latest_check
    is_followed = check is not None and check.version_id == version.pk
    if not entry.is_frozen and is_followed:
        if entry.check_state == Check.State.FAILED:
            return Outcome.FAILED
        # If its initial check fails, the entry goes back to an older version.
        is_undecided = version.is_pending or (
            version.state == Version.State.FAILED and _is_about_to_change(entry)
        )
        if entry.check_state == Check.State.WAITING or is_undecided:
            return Outcome.CHECKING
    if entry.version_id == version.pk:
        return Outcome.PLAYS
    if version.bot.versions.filter(requested_at__gt=version.requested_at).exists():
        return None
    close_at = entry.closes_at
    if close_at and version.requested_at > close_at:
        return Outcome.TOO_LATE
    return Outcome.CHECKING if _is_about_to_change(entry) else Outcome.FAILED


def _is_about_to_change(entry: Entry) -> bool:
    """Whether the scheduler's next pass will give the entry another version to check."""
    return get_entries_with_new_version().filter(pk=entry.pk).exists()
