"""What the scheduler calls, so that tournaments run themselves. When idle it only reads."""

from django.db.models import Q
from django.utils import timezone

from arena.tournaments import entering, ledger, running, starting, trials
from arena.tournaments.models import BEFORE_START, UNDER_WAY, Entry, State, Tournament


def advance() -> None:
    # The queries below are slow to build, and most of the time no tournament needs them.
    states = set(Tournament.objects.unfinished().values_list("state", flat=True))
    if not states and not running.ended_matches().exists():
        return
    if states.intersection(BEFORE_START):
        trials.follow_versions()
        trials.take_verdicts()
    stuck: list[tuple[Tournament, Exception]] = []
    for tournament in _with_work():
        try:
            with ledger.locked(tournament):
                _step(tournament)
        except Exception as error:
            stuck.append((tournament, error))
    # Only now, so that one holds up no other. The scheduler shows it on the status page.
    for tournament, cause in stuck:
        raise RuntimeError(f"{tournament.slug} could not be moved on: {cause!r}") from cause


def _with_work() -> list[Tournament]:
    now = timezone.now()
    awaited = trials.undecided().values("tournament")
    retired = Entry.objects.filter(
        tournament__state__in=UNDER_WAY, state=Entry.State.ENTERED, bot__retired=True
    )
    unplayed = running.unplayed_fixtures().filter(tournament__state=State.RUNNING)
    due = Tournament.objects.unfinished().filter(
        Q(state=State.OPEN) & (Q(deadline__lte=now) | Q(starts_at__lte=now))
        | Q(state=State.CLOSED, starts_at__lte=now) & ~Q(pk__in=awaited)
        | Q(stale=True, rests_until__lte=now)
        | Q(pk__in=retired.values("tournament"))
        | Q(pk__in=unplayed.values("tournament"))
    )
    with_results = Tournament.objects.filter(venue__in=running.ended_matches().values("venue"))
    return sorted({*due, *with_results}, key=lambda tournament: tournament.pk)


def _step(tournament: Tournament) -> None:
    if tournament.state in BEFORE_START:
        starting.close_and_start(tournament)
    if not tournament.size:
        return
    running.collect(tournament)
    if tournament.is_under_way:
        for entry in tournament.entries.filter(state=Entry.State.ENTERED, bot__retired=True):
            entering.take_out(tournament, entry, None, "Its owners have retired it.")
    if tournament.stale and (
        tournament.rests_until <= timezone.now()
        or not tournament.fixtures.filter(result__isnull=True).exists()
    ):
        running.take_stock(tournament)
    if tournament.state == State.RUNNING:
        running.launch(tournament)
