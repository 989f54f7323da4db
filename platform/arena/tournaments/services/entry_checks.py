"""Which version an entry plays with: its bot's newest by the deadline that passes the check."""

from datetime import UTC, datetime
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from arena.bots import checks
from arena.bots.models import Bot, Check, Version
from arena.jobs.models import Priority
from arena.tournaments.models import BEFORE_START, Entry, Tournament
from arena.tournaments.services import store
from arena.tournaments.services.revisions import changing

# When entries close if no time is set. It is not "now", so that `behind` can be compiled once.
NEVER = datetime(3000, 1, 1, tzinfo=UTC)


def _ahead() -> QuerySet[Entry]:
    return Entry.objects.filter(tournament__state__in=BEFORE_START, state=Entry.State.ENTERED)


def behind() -> QuerySet[Any]:
    """Entries whose bot has, in `newest`, another version to try."""
    closing = Coalesce("tournament__deadline", "tournament__starts_at", NEVER)
    versions = Version.objects.filter(bot=OuterRef("bot"), requested_at__lte=OuterRef("closing"))
    hopeful = versions.filter(~Q(state=Version.State.FAILED) | _may_pass_with_more_time())
    newest = hopeful.order_by("-requested_at", "-number")
    entries = _ahead().annotate(closing=closing).annotate(newest=Subquery(newest.values("pk")[:1]))
    # Choosing the frozen version again after the deadline must not bring back an older one.
    other = ~Q(latest_check__version=F("newest")) & Q(
        latest_check__version__requested_at__lte=F("closing")
    )
    return entries.filter(Q(latest_check=None) | other, newest__isnull=False)


def _may_pass_with_more_time() -> Q:
    """An upload is checked under the standard clock, and the outer entry's may be longer."""
    longer = Q(move_ms__lt=OuterRef(OuterRef("tournament__move_ms"))) | Q(
        bank_ms__lt=OuterRef(OuterRef("tournament__bank_ms"))
    )
    terms = ("rule_options", "move_ms", "bank_ms")
    here = {name: OuterRef(OuterRef(f"tournament__{name}")) for name in terms}
    failed = Check.objects.filter(version=OuterRef("pk"), state=Check.State.FAILED)
    had_less_time = Exists(failed.filter(longer, is_initial=True))
    return ~Q(package="") & Q(had_less_time) & ~Q(Exists(failed.filter(**here)))


def undecided() -> QuerySet[Entry]:
    return _ahead().filter(check_state=Check.State.WAITING)


def with_new_verdict() -> QuerySet[Entry]:
    return _ahead().filter(Entry.CHECK_CHANGED)


def failure_of(entry: Entry) -> Check | None:
    """The failed check that explains why an entry has no version, or not its newest."""
    if entry.check_state == Check.State.FAILED:
        return entry.latest_check
    if entry.latest_check_id is None:
        failed = Check.objects.filter(version__bot=entry.bot, state=Check.State.FAILED)
        return failed.order_by("pk").last()
    return None


def first_check(tournament: Tournament, bot: Bot) -> Check | None:
    """For a new entry, in the usual case that its newest version has not failed."""
    in_time = bot.versions.filter(requested_at__lte=tournament.closes_at or NEVER)
    newest = in_time.order_by("requested_at", "number").last()
    if newest is None or newest.state == Version.State.FAILED:
        return None
    return _order_check(tournament, newest)


def put_on_trial(entry: Entry, check: Check) -> None:
    """A failure is left for `apply_check_results` to find, which tells the owners."""
    entry.follow_check(check)
    if check.state == Check.State.FAILED:
        entry.check_state = Check.State.WAITING


def follow_versions(tournament: Tournament) -> None:
    """Have each entry's newest version checked. The checks are ordered without the lock."""
    rows = list(behind().filter(tournament=tournament).values_list("pk", "latest_check", "newest"))
    if not rows:
        return
    terms = Check.to_field_values(tournament.rules, tournament.clock)
    versions = Version.objects.select_related("bot").in_bulk([newest for _, _, newest in rows])
    passed = Check.objects.filter(version__in=versions, state=Check.State.PASSED, **terms)
    check_of = {check.version_id: check for check in passed.defer("report")}
    for pk in versions.keys() - check_of.keys():
        check_of[pk] = _order_check(tournament, versions[pk])
    replacing = {(pk, trial): check_of[newest] for pk, trial, newest in rows}
    with changing(tournament):
        if terms != Check.to_field_values(tournament.rules, tournament.clock):
            return
        found = _ahead().filter(pk__in=[pk for pk, _ in replacing]).select_related("latest_check")
        entries = [
            e for e in found.defer("latest_check__report") if (e.pk, e.latest_check_id) in replacing
        ]
        for entry in entries:
            # A pass that has not been seen yet still counts, should the newer version fail.
            if entry.latest_check:
                entry.follow_check(entry.latest_check)
            put_on_trial(entry, replacing[entry.pk, entry.latest_check_id])
        Entry.objects.bulk_update(entries, ["latest_check", "check_state", "version"])


def _order_check(tournament: Tournament, version: Version) -> Check:
    check = checks.ensure_check(version, tournament.rules, tournament.clock)
    if check.state == Check.State.WAITING and version.bot.house:
        # A house bot's check would queue behind the ladder, with a start waiting for it.
        checks.get_jobs(check).update(priority=Priority.UPLOAD)
    return check


def apply_check_results(tournament: Tournament) -> None:
    with changing(tournament):
        changed = tournament.entries.all() & with_new_verdict()
        changed = changed.select_related("bot", "latest_check__version__bot")
        entries = list(changed.defer("latest_check__report", "latest_check__version__build_log"))
        notices = {}
        for entry in entries:
            check = entry.latest_check
            if check and entry.follow_check(check) and check.state == Check.State.FAILED:
                notices[entry] = f"{check.version} failed its check for {tournament.name}. See why."
        Entry.objects.bulk_update(entries, ["check_state", "version"])
        if notices:
            store.tell_owners(notices)
