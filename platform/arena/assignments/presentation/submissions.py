"""Who has handed in what: the roster joined with the entries. It is for organisers only."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from django.db import models

from arena.accounts.models import User
from arena.assignments.models import Details, RosterMember
from arena.assignments.services.collection import get_entered_version_ids
from arena.bots.copies import find_originals, get_source_key
from arena.bots.fingerprints import get_starter_fingerprints
from arena.bots.models import Bot, Version
from arena.tournaments.models import Entry, Tournament
from matches.house_bots import HOUSE_PREFIX


class Status(models.TextChoices):
    NOT_JOINED = "not-joined", "Has not joined"
    NOTHING = "nothing", "Nothing handed in"
    CHECKING = "checking", "Being checked"
    NOT_WORKING = "not-working", "Does not work"
    READY = "ready", "Handed in"
    LEFT_OUT = "left-out", "Left out"
    WITHDRAWN = "withdrawn", "Withdrawn"
    DISQUALIFIED = "disqualified", "Disqualified"


_TONES = {
    Status.NOT_JOINED: "",
    Status.NOTHING: "warn",
    Status.CHECKING: "busy",
    Status.READY: "good",
}


@dataclass(frozen=True)
class Submission:
    """One person's entry. An entrant who is not on the roster has no `member`."""

    member: RosterMember | None
    user: User | None
    entry: Entry | None = None
    version: Version | None = None
    identical_to: list[str] = field(default_factory=list)
    extended_until: datetime | None = None

    @property
    def details(self) -> Details:
        return self.member.details if self.member else Details()

    @property
    def status(self) -> Status:
        if self.entry is None:
            return Status.NOTHING if self.user else Status.NOT_JOINED
        if self.entry.state == Entry.State.LEFT_OUT and not self.entry.version_id:
            return Status.NOT_WORKING
        return Status(self.entry.status)

    @property
    def tone(self) -> str:
        """The CSS class of the status's badge."""
        return _TONES.get(self.status, "bad")


def list_submissions(tournament: Tournament) -> list[Submission]:
    """List the roster in its order, and then the other entrants. House bots are left out.

    A person gets a row for each entry, or one empty row. A shared bot counts for each owner.
    """
    entered = tournament.entries.filter(bot__house=False)
    entries = list(entered.select_related("bot", "user").order_by("pk"))
    version_ids = get_entered_version_ids(entered)
    versions = Version.objects.defer("notes", "build_log").in_bulk(version_ids.values())
    handed_in = {
        entry: versions[version_ids[entry.pk]] for entry in entries if entry.pk in version_ids
    }
    identical = _find_identical(handed_in)
    extensions = dict(tournament.extensions.values_list("user", "until"))

    def build(member: RosterMember | None, user: User | None, entry: Entry | None) -> Submission:
        if entry is None:
            return Submission(member, user, extended_until=extensions.get(user.pk if user else 0))
        until = entry.extended_until
        return Submission(
            member, user, entry, handed_in.get(entry), identical.get(entry, []), until
        )

    by_user = _group_by_owner(entries)
    rows: list[Submission] = []
    for member in tournament.roster.select_related("user", "invited_by"):
        own = by_user.get(member.user_id or 0, [])
        rows += [build(member, member.user, each) for each in own] or [
            build(member, member.user, None)
        ]
    listed = {row.entry for row in rows}
    return rows + [build(None, entry.user, entry) for entry in entries if entry not in listed]


def _group_by_owner(entries: list[Entry]) -> dict[int, list[Entry]]:
    """Whoever entered a bot counts as an owner, even after deleting their account."""
    owners = defaultdict(set)
    ownerships = Bot.owners.through.objects.filter(bot__in=[entry.bot_id for entry in entries])
    for bot_id, user_id in ownerships.values_list("bot", "user"):
        owners[bot_id].add(user_id)
    by_user = defaultdict(list)
    for entry in entries:
        for user_id in filter(None, owners[entry.bot_id] | {entry.user_id}):
            by_user[user_id].append(entry)
    return by_user


def _find_identical(handed_in: dict[Entry, Version]) -> dict[Entry, list[str]]:
    """Name the other entries with the same source, and its original anywhere in the arena."""
    originals = find_originals(version.pk for version in handed_in.values())
    names_by_source = defaultdict(list)
    for entry, version in handed_in.items():
        names_by_source[get_source_key(version)].append(entry.bot.name)
    identical = {}
    for entry, version in handed_in.items():
        original = originals.get(version.pk, "")
        # Thirty unchanged starters are not thirty copies of each other.
        is_public = version.fingerprint in get_starter_fingerprints() or original.startswith(
            HOUSE_PREFIX
        )
        names = [original, *([] if is_public else names_by_source[get_source_key(version)])]
        identical[entry] = [
            name for name in dict.fromkeys(names) if name not in ("", entry.bot.name)
        ]
    return identical
