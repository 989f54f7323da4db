"""Whether a version plays in the tournaments that its owner takes part in. Only owners see this.

A version that has passed its initial check can still fail a tournament's, or come too late for it.
"""

from dataclasses import dataclass
from enum import StrEnum

from django.urls import reverse

from arena.accounts.models import User
from arena.bots.models import Bot, Check, Version
from arena.tournaments.models import BEFORE_START, IN_PROGRESS, Entry, Tournament
from arena.tournaments.services.entries import get_blocked_reason
from arena.tournaments.services.entry_checks import get_entries_with_new_version


class Outcome(StrEnum):
    PLAYS = "plays"
    CHECKING = "checking"
    FAILED = "failed"
    TOO_LATE = "too-late"
    NOT_ENTERED = "not-entered"


@dataclass(frozen=True)
class VersionStatus:
    tournament: Tournament
    outcome: Outcome
    summary: str
    # What plays there instead.
    detail: str
    # The page to go to next, and the text of a link to it.
    path: str
    link_text: str

    @property
    def message(self) -> str:
        return f"{self.summary} {self.detail}".strip()


def get_status_context(version: Version, owner: User) -> dict[str, object]:
    """Return the context for `includes/version_statuses.html`."""
    statuses = get_version_statuses(version, owner)
    is_checking = any(status.outcome == Outcome.CHECKING for status in statuses)
    return {"version": version, "statuses": statuses, "is_checking": is_checking}


def get_version_statuses(version: Version, owner: User) -> list[VersionStatus]:
    """Return one status for each unfinished tournament in which the version plays or should."""
    if version.bot.retired:
        return []
    entries = Entry.objects.filter(
        state=Entry.State.ENTERED, tournament__state__in=[*BEFORE_START, *IN_PROGRESS]
    )
    entries = entries.select_related("bot", "tournament", "version", "latest_check")
    entries = entries.defer("tournament__snapshot", "latest_check__report").order_by("pk")
    outcomes = ((entry, _get_outcome(entry, version)) for entry in entries.filter(bot=version.bot))
    statuses = [_describe(entry, version, outcome) for entry, outcome in outcomes if outcome]
    for tournament in _find_tournaments_not_entered(version.bot, owner):
        other = entries.filter(tournament=tournament, bot__owners=owner).first()
        statuses.append(_describe_not_entered(tournament, version.bot, other))
    return statuses


def _find_tournaments_not_entered(bot: Bot, owner: User) -> list[Tournament]:
    """Return the tournaments that the owner has joined and can still upload to, without this bot.

    A student who uploads under another name would otherwise believe that the work is handed in.
    """
    joined = Tournament.objects.unfinished().filter(venue__watchers=owner).defer("snapshot")
    others = joined.exclude(venue__organisers=owner).exclude(entries__bot=bot).order_by("pk")
    return [each for each in others if not get_blocked_reason(each, owner)]


def _describe_not_entered(tournament: Tournament, bot: Bot, other: Entry | None) -> VersionStatus:
    summary = f"{bot.name} is not entered in {tournament.name}."
    detail, link_text = "", "Enter it"
    path = reverse("tournaments:enter", args=[tournament.slug])
    if other:
        detail = f"Your entry there is {other}, and only its versions count."
        path, link_text = other.get_absolute_url(), "See the entry"
    return VersionStatus(tournament, Outcome.NOT_ENTERED, summary, detail, path, link_text)


def _describe(entry: Entry, version: Version, outcome: Outcome) -> VersionStatus:
    tournament, name = entry.tournament, entry.tournament.name
    plays = "plays" if entry.is_frozen else "will play"
    fails = "cannot play in" if version.state == Version.State.FAILED else "failed its check for"
    predicate = {
        Outcome.PLAYS: f"{plays} in {name}",
        Outcome.CHECKING: f"is being checked for {name}, under that tournament's rules and clock",
        Outcome.FAILED: f"{fails} {name}",
        Outcome.TOO_LATE: f"came after the entries for {name} had closed",
    }[outcome]
    detail = ""
    if outcome in (Outcome.FAILED, Outcome.TOO_LATE):
        if entry.version:
            detail = f"Version {entry.version.number} {plays} there instead."
        elif entry.status == "not-working":
            detail = "The bot has no working version there."
    link_text = "See why" if outcome == Outcome.FAILED else "See the entry"
    if outcome == Outcome.PLAYS and tournament.is_gauntlet and not entry.is_frozen:
        link_text = "See its practice results"
    summary = f"Version {version.number} {predicate}."
    return VersionStatus(tournament, outcome, summary, detail, entry.get_absolute_url(), link_text)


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
