"""Which version an entry plays with: its bot's newest by the deadline that passes the check."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from arena.accounts.notices import notify
from arena.bots import checks
from arena.bots.models import Check, Version
from arena.jobs.models import Priority
from arena.tournaments import ledger
from arena.tournaments.models import BEFORE_START, Entry, Tournament


def _ahead() -> QuerySet[Entry]:
    return Entry.objects.filter(tournament__state__in=BEFORE_START, state=Entry.State.ENTERED)


def behind() -> QuerySet[Any]:
    """Entries whose bot has, in `newest`, another version to try."""
    closing = Coalesce("tournament__deadline", "tournament__starts_at", timezone.now())
    versions = Version.objects.filter(bot=OuterRef("bot"), wanted_at__lte=OuterRef("closing"))
    hopeful = versions.filter(~Q(state=Version.State.FAILED) | _may_pass_with_more_time())
    newest = hopeful.order_by("-wanted_at", "-number")
    entries = _ahead().annotate(closing=closing).annotate(newest=Subquery(newest.values("pk")[:1]))
    # Choosing the frozen version again after the deadline must not bring back an older one.
    other = ~Q(trial__version=F("newest")) & Q(trial__version__wanted_at__lte=F("closing"))
    return entries.filter(Q(trial=None) | other, newest__isnull=False)


def _may_pass_with_more_time() -> Q:
    """An upload is checked under the standard clock, and the outer entry's may be longer."""
    longer = Q(move_ms__lt=OuterRef(OuterRef("tournament__move_ms"))) | Q(
        bank_ms__lt=OuterRef(OuterRef("tournament__bank_ms"))
    )
    terms = ("rule_options", "move_ms", "bank_ms")
    here = {name: OuterRef(OuterRef(f"tournament__{name}")) for name in terms}
    failed = Check.objects.filter(version=OuterRef("pk"), state=Check.State.FAILED)
    had_less_time = Exists(failed.filter(longer, admits=True))
    return ~Q(package="") & Q(had_less_time) & ~Q(Exists(failed.filter(**here)))


def undecided() -> QuerySet[Entry]:
    return _ahead().filter(verdict=Check.State.WAITING)


def failure_of(entry: Entry) -> Check | None:
    """The failed check that explains why an entry has no version, or not its newest."""
    if entry.verdict == Check.State.FAILED:
        return entry.trial
    if entry.trial_id is None:
        failed = Check.objects.filter(version__bot=entry.bot, state=Check.State.FAILED)
        return failed.order_by("pk").last()
    return None


def follow_versions() -> None:
    for pk, tournament_pk in behind().values_list("pk", "tournament"):
        tournament = Tournament(pk=tournament_pk)
        with ledger.locked(tournament):
            follow(tournament, pk)


def follow(tournament: Tournament, entry_pk: int) -> None:
    """Under the tournament's lock, put the entry's newest version on trial if it is not."""
    for version in Version.objects.filter(pk__in=behind().filter(pk=entry_pk).values("newest")):
        entry = Entry.objects.filter(pk=entry_pk)
        # A pass that has not been seen yet still counts, should the newer version fail.
        passed = entry.filter(trial__state=Check.State.PASSED)
        for earlier in passed.values_list("trial__version", flat=True):
            entry.update(version=earlier)
        trial = checks.ensure_check(version, tournament.rules, tournament.clock)
        entry.update(trial=trial, verdict=Check.State.WAITING)
        if trial.state == Check.State.PASSED:
            entry.update(version=version, verdict=trial.state)
        else:
            # A house bot's check would queue behind the ladder, with a start waiting for it.
            hurry = partial(checks.jobs_of(trial).update, priority=Priority.UPLOAD)
            transaction.on_commit(hurry)
        tournament.revision += 1


def take_verdicts() -> None:
    changed = _ahead().filter(trial__isnull=False).exclude(verdict=F("trial__state"))
    for entry in changed.select_related("tournament", "bot", "trial__version__bot").defer(
        "trial__report"
    ):
        assert entry.trial is not None
        _take(entry, entry.trial)


@transaction.atomic
def _take(entry: Entry, trial: Check) -> None:
    ledger.announce([entry.tournament_id])
    unchanged = Entry.objects.filter(pk=entry.pk, trial=trial, verdict=entry.verdict, seed=None)
    version = trial.version_id if trial.state == Check.State.PASSED else entry.version_id
    if unchanged.update(verdict=trial.state, version=version) and trial.state == Check.State.FAILED:
        text = f"{trial.version} failed its check for {entry.tournament.name}. See why."
        notify(entry.bot.owners.all(), text, entry.get_absolute_url())
