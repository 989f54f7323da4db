"""Pausing and resuming a tournament."""

from arena.accounts.models import User
from arena.games import lifecycle
from arena.tournaments.models import Tournament, TournamentState
from arena.tournaments.services import results, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_organiser, require_state
from arena.tournaments.services.revisions import new_revision


def pause_tournament(tournament: Tournament, user: User) -> None:
    """Stop handing out its jobs and drawing its rounds. Jobs that are running still finish."""
    require_organiser(tournament, user)
    with new_revision(tournament):
        require_state(tournament, "pause it", TournamentState.RUNNING)
        store.save(tournament, state=TournamentState.PAUSED)
        lifecycle.pause_matches(results.get_unsettled_matches(tournament))
        log_action(tournament, user, "paused the tournament")


def resume_tournament(tournament: Tournament, user: User) -> None:
    require_organiser(tournament, user)
    with new_revision(tournament):
        require_state(tournament, "resume it", TournamentState.PAUSED)
        store.save(tournament, state=TournamentState.RUNNING)
        lifecycle.pause_matches(results.get_unsettled_matches(tournament), paused=False)
        log_action(tournament, user, "resumed the tournament")
