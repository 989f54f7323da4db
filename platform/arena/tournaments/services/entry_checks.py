"""Choosing the version that an entry plays with.

It is the bot's newest version from before the deadline that passes a check under the tournament's
rules, clock and limits.
"""

from datetime import UTC, datetime
from typing import Any

from django.db.models import Case, Exists, F, IntegerField, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce, Greatest, Least

from arena.accounts.models import User
from arena.bots import checks, uploads
from arena.bots.models import Bot, Check, Version
from arena.common.exceptions import UserError
from arena.jobs.models import Priority
from arena.tournaments.models import (
    BEFORE_START,
    IN_PROGRESS,
    Entry,
    Extension,
    Opponent,
    Tournament,
)
from arena.tournaments.services.notices import notify_owners
from arena.tournaments.services.permissions import require_owner_or_organiser
from arena.tournaments.services.revisions import new_revision
from ranking.tournaments.gauntlet import GAUNTLET

# Stands in for a missing deadline. "Now" would not do, because the scheduler caches its SQL.
NO_DEADLINE = datetime(3000, 1, 1, tzinfo=UTC)
_DEADLINE = Coalesce("tournament__deadline", "tournament__starts_at", NO_DEADLINE)
_EXTENDED = Greatest(Coalesce("extended_until", _DEADLINE), _DEADLINE)
# `Entry.closes_at` in SQL.
_CLOSE_AT = Case(
    When(tournament__kind=GAUNTLET, then=_EXTENDED),
    default=Least(_EXTENDED, Coalesce("tournament__starts_at", NO_DEADLINE)),
)


def get_unfrozen_entries() -> QuerySet[Entry]:
    """Return the entries whose versions can still change. See `Entry.is_frozen`."""
    entries = Entry.objects.filter(
        tournament__state__in=[*BEFORE_START, *IN_PROGRESS], state=Entry.State.ENTERED
    )
    return entries.filter(Q(tournament__state__in=BEFORE_START) | Q(is_deferred=True))


def get_entries_being_checked() -> QuerySet[Entry]:
    return get_unfrozen_entries().filter(check_state=Check.State.WAITING)


def get_entries_with_changed_check() -> QuerySet[Entry]:
    return get_unfrozen_entries().filter(Entry.CHECK_CHANGED)


def get_entries_with_new_version() -> QuerySet[Any]:
    """Return the entries that have a version to check, with its id annotated as `newest`."""
    in_time = Version.objects.with_files().filter(
        bot=OuterRef("bot"), requested_at__lte=OuterRef("close_at")
    )
    candidates = in_time.filter(~Q(state=Version.State.FAILED) | _may_pass_with_more())
    newest = Subquery(candidates.order_by("-requested_at", "-number").values("pk")[:1])
    entries = get_unfrozen_entries().annotate(close_at=_CLOSE_AT).annotate(newest=newest)
    # Making the frozen version live again after the deadline moves its `requested_at`. That must
    # not bring back an older version.
    has_checked_another = ~Q(latest_check__version=F("newest")) & Q(
        latest_check__version__requested_at__lte=F("close_at")
    )
    return entries.filter(Q(latest_check=None) | has_checked_another, newest__isnull=False)


def get_entries_with_changed_failure() -> QuerySet[Any]:
    """Return the entries whose `failed_version_number` should become the annotation `failed`.

    An entry does not follow a version that has failed its build or its initial check. The number
    is stored so that open pages get a new revision, and can show the failure without a query.
    """
    later = Version.objects.filter(
        bot=OuterRef("bot"),
        requested_at__gt=OuterRef("playing_since"),
        requested_at__lte=OuterRef("close_at"),
    )
    numbers = later.order_by("-requested_at", "-number").values(
        if_failed=Case(When(state=Version.State.FAILED, then="number"))
    )
    entries = get_unfrozen_entries().annotate(
        close_at=_CLOSE_AT, playing_since=Coalesce("version__requested_at", "bot__created_at")
    )
    failed = Coalesce(Subquery(numbers[:1]), 0, output_field=IntegerField())
    return entries.annotate(failed=failed).exclude(failed_version_number=F("failed"))


def _may_pass_with_more() -> Q:
    """Match failed versions that had less time or memory than the outer entry's tournament allows.

    An upload is first checked under the standard clock and limits, and these may be higher.
    """

    def refer_to_tournament(field: str) -> OuterRef:
        return OuterRef(OuterRef(f"tournament__{field}"))

    allowances = ("move_ms", "bank_ms", "memory_mb", "start_seconds", "upload_mb")
    had_less = Q()
    for field in allowances:
        had_less |= Q(**{f"{field}__lt": refer_to_tournament(field)})
    same_settings = {f: refer_to_tournament(f) for f in ("rule_options", *allowances)}
    failed = Check.objects.filter(version=OuterRef("pk"), state=Check.State.FAILED)
    failed_with_less = Exists(failed.filter(had_less, is_initial=True))
    failed_here = Exists(failed.filter(**same_settings))
    return ~Q(package="") & Q(failed_with_less) & ~Q(failed_here)


def find_tournaments(bot: Bot | None, **kwargs: object) -> list[Tournament]:
    """Receive `find_competitions`."""
    if bot:
        is_open = Q(pk__in=get_unfrozen_entries().filter(bot=bot).values("tournament"))
    else:
        extended = Extension.objects.filter(has_ended=False, tournament__kind=GAUNTLET)
        is_open = Q(state__in=BEFORE_START) | Q(pk__in=extended.values("tournament"))
    return list(Tournament.objects.unfinished().filter(is_open).defer("snapshot"))


def describe_version_use(version: Version, **kwargs: object) -> str:
    entered = Entry.objects.filter(
        Q(version=version) | Q(latest_check__version=version),
        bot=version.bot_id,
        state=Entry.State.ENTERED,
        tournament__in=Tournament.objects.unfinished(),
    )
    if entry := entered.first():
        return f"It is entered in {entry.tournament.name}. Try again when that tournament is over."
    opposing = Opponent.objects.filter(
        version=version, tournament__in=Tournament.objects.unfinished()
    )
    if opponent := opposing.first():
        return f"It is an opponent in {opponent.tournament.name}. Try again when that is over."
    return ""


def get_pending_entry_ids(tournament: Tournament) -> set[int]:
    """Return the entries with a check that is unfinished, or has yet to be requested."""
    return {
        pk
        for entries in (get_entries_being_checked(), get_entries_with_new_version())
        for pk in entries.filter(tournament=tournament).values_list("pk", flat=True)
    }


def get_failed_check(entry: Entry) -> Check | None:
    """Return the failed check that explains why an entry has no version, or an older one."""
    if entry.failed_version_number:
        failed = Check.objects.filter(
            version__bot=entry.bot_id,
            version__number=entry.failed_version_number,
            state=Check.State.FAILED,
        )
        # Prefer the tournament's own check, if the version got that far.
        own_or_initial = failed.filter(Q(pk=entry.latest_check_id) | Q(is_initial=True))
        return own_or_initial.select_related("version").order_by("is_initial").first()
    return entry.latest_check if entry.check_state == Check.State.FAILED else None


def request_first_check(entry: Entry) -> Check | None:
    """Request a new entry's check. If the newest version failed, leave it to `follow_versions`."""
    in_time = entry.bot.versions.with_files().filter(
        requested_at__lte=entry.closes_at or NO_DEADLINE
    )
    newest = in_time.order_by("requested_at", "number").last()
    if newest is None or newest.state == Version.State.FAILED:
        return None
    return request_check(entry.tournament, newest)


def request_check(tournament: Tournament, version: Version) -> Check:
    check = checks.ensure_check(version, tournament.rules, tournament.clock, tournament.limits)
    if check.state == Check.State.WAITING and version.bot.house:
        # Otherwise a house bot's check would queue behind ladder matches, and delay the start.
        checks.get_jobs(check).update(priority=Priority.UPLOAD)
    return check


def attach_check(entry: Entry, check: Check) -> None:
    """Set the entry's `latest_check`, `check_state` and `version`. The caller saves them."""
    entry.follow_check(check)
    if check.state == Check.State.FAILED:
        # Leave the failure for `apply_check_changes` to find, because that notifies the owners.
        entry.check_state = Check.State.WAITING


def follow_versions(tournament: Tournament) -> None:
    """Request a check of each entry's newest version, before taking the lock to attach them."""
    outdated = get_entries_with_new_version().filter(tournament=tournament)
    rows = list(outdated.values_list("pk", "latest_check", "newest"))
    if not rows:
        return
    check_settings = tournament.field_values
    versions = Version.objects.select_related("bot").in_bulk([newest for _, _, newest in rows])
    passed = Check.objects.filter(version__in=versions, state=Check.State.PASSED, **check_settings)
    check_by_version = {check.version_id: check for check in passed.defer("report")}
    for pk in versions.keys() - check_by_version.keys():
        check_by_version[pk] = request_check(tournament, versions[pk])
    # The old check is part of the key, so that an entry is skipped if it has changed meanwhile.
    new_checks = {(pk, old_check): check_by_version[newest] for pk, old_check, newest in rows}
    with new_revision(tournament):
        if check_settings != tournament.field_values:
            return
        current = get_unfrozen_entries().filter(pk__in=[pk for pk, _ in new_checks])
        current = current.select_related("latest_check").defer("latest_check__report")
        entries = [entry for entry in current if (entry.pk, entry.latest_check_id) in new_checks]
        for entry in entries:
            # The old check may have passed just now. That version plays if the newer one fails.
            if entry.latest_check:
                entry.follow_check(entry.latest_check)
            attach_check(entry, new_checks[entry.pk, entry.latest_check_id])
        Entry.objects.bulk_update(entries, ["latest_check", "check_state", "version"])


def apply_check_changes(tournament: Tournament) -> None:
    """Switch entries to the versions that have passed, and notify the owners of failed ones."""
    with new_revision(tournament):
        changed = tournament.entries.all() & get_entries_with_changed_check()
        changed = changed.select_related("bot", "latest_check__version__bot")
        entries = list(changed.defer("latest_check__report", "latest_check__version__build_log"))
        texts = {}
        for entry in entries:
            check = entry.latest_check
            if check and entry.follow_check(check) and check.state == Check.State.FAILED:
                texts[entry] = f"{check.version} failed its check for {tournament.name}."
        Entry.objects.bulk_update(entries, ["check_state", "version"])
        if texts:
            notify_owners(texts)
        failures = get_entries_with_changed_failure().filter(tournament=tournament)
        rows = failures.values_list("pk", "failed")
        noted = [Entry(pk=pk, failed_version_number=number) for pk, number in rows]
        Entry.objects.bulk_update(noted, ["failed_version_number"])


def retry_check(entry: Entry, user: User) -> None:
    """Run an entry's failed check again."""
    tournament = entry.tournament
    with new_revision(tournament):
        require_owner_or_organiser(entry, user)
        entry.refresh_from_db()
        check = entry.latest_check
        if entry.is_frozen or not (check and entry.check_state == Check.State.FAILED):
            raise UserError("You can repeat a check only if it failed, and only before the start.")
        uploads.request_check_retry(check, user)
        entry.check_state = Check.State.WAITING
        entry.save(update_fields=["check_state"])
