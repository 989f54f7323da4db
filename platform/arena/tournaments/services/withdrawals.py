"""Withdrawing or disqualifying an entry, and what happens to its matches."""

from django.db.models import Exists, OuterRef, QuerySet

from arena.accounts.models import User
from arena.accounts.notices import send_notice
from arena.common.exceptions import UserError
from arena.games import lifecycle
from arena.games.models import Match
from arena.tournaments.models import (
    BEFORE_START,
    IN_PROGRESS,
    Entry,
    Fixture,
    Tournament,
    TournamentState,
)
from arena.tournaments.services import practice, results, rounds, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_owner_or_organiser, require_state
from arena.tournaments.services.revisions import new_revision
from ranking.tournaments.gauntlet import GAUNTLET


def withdraw_entry(entry: Entry, user: User, reason: str = "") -> None:
    """Withdraw an entry, as an owner or an organiser. Before the start, this deletes the entry."""
    tournament = entry.tournament
    with new_revision(tournament):
        require_owner_or_organiser(entry, user)
        require_state(tournament, "withdraw a bot", *BEFORE_START, *IN_PROGRESS)
        _reload_if_in_state(entry, Entry.State.ENTERED)
        _remove_entry(tournament, entry, Entry.State.WITHDRAWN, user, reason)


def disqualify_entry(entry: Entry, user: User, reason: str) -> None:
    """Disqualify an entry, as an organiser. Cheating can be found late, so also after the final."""
    tournament = entry.tournament
    with new_revision(tournament):
        if not tournament.is_organised_by(user):
            raise UserError("Only an organiser can disqualify a bot.", status=403)
        if not reason:
            raise UserError("Give a reason. It will be shown in the audit log.", "reason")
        require_state(
            tournament, "disqualify a bot", *BEFORE_START, *IN_PROGRESS, TournamentState.FINISHED
        )
        _reload_if_in_state(entry, Entry.State.ENTERED, Entry.State.WITHDRAWN)
        _remove_entry(tournament, entry, Entry.State.DISQUALIFIED, user, reason)
        if tournament.state == TournamentState.FINISHED and entry.seed:
            # `new_revision` updates only a tournament that is in progress.
            rounds.update_tournament(tournament)


def get_retired_entries() -> QuerySet[Entry]:
    """Return the entries that still play in a tournament although their bots are retired."""
    playing = Entry.objects.filter(tournament__state__in=IN_PROGRESS, state=Entry.State.ENTERED)
    # A gauntlet can wait weeks for a late student. Those who have been marked need no bot for that.
    has_open_fixture = Exists(Fixture.objects.filter(entries=OuterRef("pk"), result__isnull=True))
    return playing.filter(bot__retired=True).exclude(
        ~has_open_fixture, tournament__kind=GAUNTLET, is_deferred=False
    )


def withdraw_retired_bots(tournament: Tournament) -> None:
    with new_revision(tournament):
        for entry in get_retired_entries().filter(tournament=tournament).select_related("bot"):
            reason = "The bot's owners have retired it."
            _remove_entry(tournament, entry, Entry.State.WITHDRAWN, None, reason)


def redraw_after_upgrade(tournament: Tournament) -> None:
    """Redraw held-back rounds in which an earlier release kept a bot that has left."""
    if not _is_held_back_from_earlier_release(tournament):
        return
    absent = tournament.entries.exclude(state=Entry.State.ENTERED)
    paired = absent.filter(fixtures__round__gt=tournament.revealed, fixtures__match__isnull=False)
    if entry := paired.first():
        with new_revision(tournament):
            if _is_held_back_from_earlier_release(tournament):
                _redraw_unrevealed_rounds(tournament, entry)


def _is_held_back_from_earlier_release(tournament: Tournament) -> bool:
    # This is true only until the first update. After that, an absent bot's held-back match may be
    # one that was published before `hold_back` was turned on, and must be kept.
    return tournament.hold_back and tournament.is_in_progress and not tournament.updated_revision


def _reload_if_in_state(entry: Entry, *states: Entry.State) -> None:
    """Refuse an entry that has left meanwhile. Reload its seed, which the start may have set."""
    if not Entry.objects.filter(pk=entry.pk, state__in=states).exists():
        raise UserError(f"{entry} is no longer in the tournament.")
    entry.refresh_from_db(fields=["seed"])


def _remove_entry(
    tournament: Tournament, entry: Entry, state: Entry.State, user: User | None, reason: str
) -> None:
    """Withdraw or disqualify the entry, according to `state`. Call it in `new_revision`."""
    is_disqualified = state == Entry.State.DISQUALIFIED
    verb = "disqualified" if is_disqualified else "withdrew"
    log_action(tournament, user, f"{verb} {entry}", reason)
    other_owners = entry.bot.owners.exclude(pk=user.pk if user else 0)
    text = f"{entry} has been {state} from {tournament.name}. {reason}".strip()
    send_notice(other_owners, text, tournament.get_absolute_url())
    entry.state = state
    if tournament.is_gauntlet:
        practice.stop_practice(Entry.objects.filter(pk=entry.pk))
    if tournament.is_before_start and not is_disqualified:
        Entry.objects.filter(pk=entry.pk).delete()
        return
    entry.save(update_fields=["state"])
    if not entry.seed:
        return
    _give_walkovers(tournament, entry)
    if tournament.hold_back and tournament.is_in_progress:
        _redraw_unrevealed_rounds(tournament, entry)
    if is_disqualified:
        contest = store.load_contest(tournament, entry.fixtures.all())
        results.award_matches(tournament, contest, contest.fixtures.values())


def _give_walkovers(tournament: Tournament, entry: Entry) -> None:
    """Settle the entry's open fixtures. A finished match counts, even if not yet processed."""
    results.finish_or_extend_matches(tournament)
    unsettled = entry.fixtures.filter(result__isnull=True)
    lifecycle.cancel_matches(Match.objects.filter(fixture__in=unsettled), _describe_removal(entry))
    keys = list(unsettled.exclude(match__state=Match.State.FINISHED).values_list("key", flat=True))
    unplayed = tournament.fixtures.filter(key__in=keys)
    # The knockout's first round gives its seeding, which decides between two absent bots.
    first_knockout_round = tournament.fixtures.filter(round=tournament.progress.league_rounds + 1)
    contest = store.load_contest(tournament, unplayed | first_knockout_round)
    unplayed.update(match=None)
    assert entry.seed
    store.save_results(tournament, [f for f in contest.withdraw(entry.seed) if f.key in keys])


def _redraw_unrevealed_rounds(tournament: Tournament, entry: Entry) -> None:
    """Draw the held-back rounds again without the entry, since spectators have not seen them."""
    contest = store.load_contest(tournament)
    old = dict(contest.fixtures)
    contest.redraw(after=tournament.revealed)
    new = contest.fixtures
    outdated = tournament.fixtures.filter(key__in=[key for key in old if old[key] != new.get(key)])
    reason = f"{_describe_removal(entry)} The rounds that had not been revealed were drawn again."
    results.discard_matches(Match.objects.filter(fixture__in=outdated), reason)
    outdated.delete()
    store.create_fixtures(tournament, [f for key, f in new.items() if f != old.get(key)])
    store.save(tournament, completed_rounds=min(tournament.completed_rounds, tournament.revealed))


def _describe_removal(entry: Entry) -> str:
    return f"{entry} was {entry.state}."
