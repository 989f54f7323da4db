"""What happens to an entry's matches when it is withdrawn or disqualified."""

from django.db.models import QuerySet

from arena.accounts.models import User
from arena.accounts.notices import send_notice
from arena.games import lifecycle
from arena.games.models import Match
from arena.tournaments.models import UNDER_WAY, Entry, Tournament
from arena.tournaments.services import results, store
from arena.tournaments.services.revisions import changing


def take_out(
    tournament: Tournament, entry: Entry, user: User | None, reason: str, disqualify: bool = False
) -> None:
    """The caller is `changing` the tournament."""
    entry.state = Entry.State.DISQUALIFIED if disqualify else Entry.State.WITHDRAWN
    verb = "disqualified" if disqualify else "withdrew"
    store.record(tournament, user, f"{verb} {entry}", reason)
    text = f"{entry} is {entry.state} from {tournament.name}. {reason}".strip()
    send_notice(
        entry.bot.owners.exclude(pk=user.pk if user else 0), text, tournament.get_absolute_url()
    )
    if tournament.is_ahead and not disqualify:
        Entry.objects.filter(pk=entry.pk).delete()
        return
    entry.save(update_fields=["state"])
    if not entry.seed:
        return
    _give_walkovers(tournament, entry)
    if tournament.hold_back and tournament.is_under_way:
        _redraw(tournament, entry)
    if disqualify:
        theirs = store.load_contest(tournament, entry.fixtures.all())
        results.award_matches(tournament, theirs, theirs.fixtures.values())


def retired() -> QuerySet[Entry]:
    playing = Entry.objects.filter(tournament__state__in=UNDER_WAY, state=Entry.State.ENTERED)
    return playing.filter(bot__retired=True)


def withdraw_retired(tournament: Tournament) -> None:
    with changing(tournament):
        for entry in retired().filter(tournament=tournament).select_related("bot"):
            take_out(tournament, entry, None, "Its owners have retired it.")


def redraw_if_missed(tournament: Tournament) -> None:
    """A show that began under an earlier release can have a leaver in its unrevealed matches."""
    if not _is_upgraded_show(tournament):
        return
    left = tournament.entries.exclude(state=Entry.State.ENTERED)
    playing = left.filter(fixtures__round__gt=tournament.revealed, fixtures__match__isnull=False)
    if entry := playing.first():
        with changing(tournament):
            if _is_upgraded_show(tournament):
                _redraw(tournament, entry)


def _is_upgraded_show(tournament: Tournament) -> bool:
    """Only before its first update: later, a leaver's held-back match may be one that stands."""
    return tournament.hold_back and tournament.is_under_way and not tournament.updated_revision


def _give_walkovers(tournament: Tournament, entry: Entry) -> None:
    """A match that was played to its end stands, also if its result has not been taken in yet."""
    results.finish_or_extend(tournament)
    unsettled = entry.fixtures.filter(result__isnull=True)
    lifecycle.cancel_matches(Match.objects.filter(fixture__in=unsettled), _reason(entry))
    unplayed = unsettled.exclude(match__state=Match.State.FINISHED)
    keys = list(unplayed.values_list("key", flat=True))
    # The knockout's first round tells its seeds, which decide between two who are both absent.
    first = tournament.fixtures.filter(round=tournament.progress.league_rounds + 1)
    theirs = tournament.fixtures.filter(key__in=keys)
    contest = store.load_contest(tournament, theirs | first)
    theirs.update(match=None)
    assert entry.seed
    store.store_results(tournament, [f for f in contest.withdraw(entry.seed) if f.key in keys])


def _redraw(tournament: Tournament, entry: Entry) -> None:
    """To its spectators, a show has got no further than the last round that was revealed."""
    contest = store.load_contest(tournament)
    before = dict(contest.fixtures)
    contest.redraw(after=tournament.revealed)
    after = contest.fixtures
    outdated = tournament.fixtures.filter(key__in=[k for k in before if before[k] != after.get(k)])
    reason = f"{_reason(entry)} The rounds that had not been revealed were drawn again."
    results.discard(Match.objects.filter(fixture__in=outdated), reason)
    outdated.delete()
    store.create_fixtures(tournament, [f for key, f in after.items() if f != before.get(key)])
    store.save(tournament, complete=min(tournament.complete, tournament.revealed))


def _reason(entry: Entry) -> str:
    return f"{entry} is {entry.state}."
