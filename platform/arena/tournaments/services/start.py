"""How a tournament starts.

1. It gets a start time: from its settings, or from `request_start` when an organiser asks.
2. The scheduler calls `close_and_start_if_due`. This closes the entries at the deadline, and then
   waits for the start time and for the entries' last checks.
3. `_start_tournament` seeds the working bots, leaves out the others, and sets the state to running.
4. The first round is drawn like any other, by the update that follows each change (see `rounds`).
"""

import msgspec
from django.db.models import Q, QuerySet
from django.utils import timezone

from arena.accounts.models import User
from arena.bots.models import Check
from arena.common.exceptions import UserError
from arena.tournaments.models import BEFORE_START, Entry, Tournament, TournamentState
from arena.tournaments.services import (
    entry_checks,
    notices,
    opponents,
    practice,
    rounds,
    seeding,
    store,
)
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_organiser, require_state
from arena.tournaments.services.revisions import new_revision
from ranking.tournaments import FormatError
from spades.wording import pluralise

_SEEDING_DESCRIPTIONS: dict[str, str] = {
    Tournament.Seeding.ELO: "by Elo rating",
    Tournament.Seeding.RANDOM: "at random",
    Tournament.Seeding.MANUAL: "manually",
}


def request_start(tournament: Tournament, user: User) -> None:
    """Close the entries and set the start time to now. The scheduler does the rest."""
    require_organiser(tournament, user)
    entry_checks.follow_versions(tournament)
    with new_revision(tournament):
        require_state(tournament, "start it", *BEFORE_START)
        if tournament.is_starting:
            return
        if reason := opponents.get_unplayable_reason(tournament):
            raise UserError(reason)
        try:
            tournament.format.check_size(count_eligible_entries(tournament))
        except FormatError as error:
            raise UserError(
                f"{error} Only bots with a working version count. You can add house bots."
            ) from error
        store.save(tournament, state=TournamentState.CLOSED, starts_at=timezone.now())
        store.save(tournament, deadline=tournament.entries_close_at)
        log_action(tournament, user, "closed the entries to start the tournament")


def count_eligible_entries(tournament: Tournament) -> int:
    """Count the entries that have a working version, or may have one when their checks end."""
    may_work = Q(version__isnull=False) | Q(check_state=Check.State.WAITING)
    return _get_active_entries(tournament).filter(may_work | _will_be_deferred(tournament)).count()


def is_due(tournament: Tournament) -> bool:
    """Whether it is time to close the entries, or to start."""
    return _is_due_to_close(tournament) or tournament.is_starting


def close_and_start_if_due(tournament: Tournament) -> None:
    if _is_due_to_close(tournament):
        with new_revision(tournament):
            if _is_due_to_close(tournament):
                store.save(tournament, state=TournamentState.CLOSED)
    if not tournament.is_starting:
        return
    deferred = _get_active_entries(tournament).filter(_will_be_deferred(tournament))
    deferred_ids = set(deferred.values_list("pk", flat=True))
    # A late check is not the entrant's fault, so the start waits for it.
    if entry_checks.get_pending_entry_ids(tournament) - deferred_ids:
        return
    if any(each.version.is_pending and not each.version.package for each in tournament.opponents):
        return
    # Seeding by Elo is slow, so it is done before taking the lock. If the tournament changes
    # meanwhile, the scheduler's next pass seeds it again.
    revision = tournament.revision
    working = _get_active_entries(tournament).filter(
        Q(version__isnull=False) | Q(pk__in=deferred_ids)
    )
    entrants = seeding.sort_by_seeding(tournament, list(working.select_related("version__bot")))
    for entry in entrants:
        entry.is_deferred = entry.pk in deferred_ids
    with new_revision(tournament):
        if tournament.revision == revision:
            _start_tournament(tournament, entrants)


def _is_due_to_close(tournament: Tournament) -> bool:
    return tournament.state == TournamentState.OPEN and not tournament.is_open_for_entries


def _will_be_deferred(tournament: Tournament) -> Q:
    """Match the entries whose extensions outlast the start. Only a gauntlet can wait for them."""
    return Q(extended_until__gt=timezone.now()) if tournament.is_gauntlet else Q(pk__in=[])


def _get_active_entries(tournament: Tournament) -> QuerySet[Entry]:
    return tournament.entries.filter(state=Entry.State.ENTERED, bot__retired=False)


def _start_tournament(tournament: Tournament, entrants: list[Entry]) -> None:
    """Start with these entrants, who are listed with the best seed first."""
    if reason := opponents.get_unplayable_reason(tournament):
        _reopen_entries(tournament, reason)
        return
    try:
        tournament.format.check_size(len(entrants))
    except FormatError as error:
        _reopen_entries(tournament, str(error))
        return
    for seed, entry in enumerate(entrants, 1):
        entry.seed = seed
    Entry.objects.bulk_update(entrants, ["seed", "is_deferred"])
    practice.stop_practice(tournament.entries.filter(is_deferred=False))
    left_out = _leave_out_unseeded_entries(tournament)
    store.save(tournament, state=TournamentState.RUNNING, size=len(entrants))
    progress = rounds.compute_progress(tournament, store.load_contest(tournament))
    store.save(tournament, snapshot=msgspec.to_builtins(progress))
    method = (
        "" if tournament.is_gauntlet else f", seeded {_SEEDING_DESCRIPTIONS[tournament.seeding]}"
    )
    log_action(
        tournament,
        None,
        f"started the tournament with {pluralise(len(entrants), 'entrant')}{method}",
        f"Bots left out because they had no working version: {left_out}." if left_out else "",
    )
    notices.notify_entrants(tournament, f"{tournament.name} has started.")


def _leave_out_unseeded_entries(tournament: Tournament) -> int:
    """Mark them as left out, notify their owners, and return how many there were."""
    unseeded = tournament.entries.filter(state=Entry.State.ENTERED, seed=None)
    texts = {
        entry: f"{tournament.name} started without {entry}, because the bot "
        + ("is retired." if entry.bot.retired else "had no working version.")
        for entry in unseeded.select_related("bot")
    }
    notices.notify_owners(texts)
    unseeded.update(state=Entry.State.LEFT_OUT)
    return len(texts)


def _reopen_entries(tournament: Tournament, reason: str) -> None:
    store.save(tournament, state=TournamentState.OPEN, deadline=None, starts_at=None)
    log_action(tournament, None, "could not start the tournament, and reopened the entries", reason)
    notices.notify_organisers(
        tournament,
        f"{tournament.name} could not start. {reason} "
        "Entries are open again. Start the tournament when it has enough working bots.",
    )
