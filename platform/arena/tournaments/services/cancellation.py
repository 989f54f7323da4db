"""Cancelling a tournament."""

from django.utils import timezone

from arena.accounts.models import User
from arena.games import lifecycle
from arena.tournaments.models import BEFORE_START, IN_PROGRESS, Tournament, TournamentState
from arena.tournaments.services import practice, results, rounds, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.notices import notify_entrants
from arena.tournaments.services.permissions import require_organiser, require_state
from arena.tournaments.services.revisions import new_revision


def cancel_tournament(tournament: Tournament, user: User, reason: str = "") -> None:
    """End the tournament with no winner. This cannot be undone."""
    require_organiser(tournament, user)
    with new_revision(tournament):
        require_state(tournament, "cancel it", *BEFORE_START, *IN_PROGRESS)
        store.save(tournament, state=TournamentState.CANCELLED, finished_at=timezone.now())
        unsettled = results.get_unsettled_matches(tournament)
        lifecycle.cancel_matches(unsettled, "The tournament was cancelled.")
        practice.stop_practice(tournament.entries.all())
        if tournament.is_gauntlet:
            # No bot will play these deals any more.
            matches = store.get_matches(tournament)
            if tournament.hold_back:
                matches = matches.filter(fixture__round__lte=tournament.revealed)
            matches.update(held_back=False)
        log_action(tournament, user, "cancelled the tournament", reason)
        notify_entrants(tournament, f"{tournament.name} has been cancelled. {reason}".strip())
        if tournament.size:
            # `new_revision` updates only a tournament that is in progress.
            rounds.update_tournament(tournament)
