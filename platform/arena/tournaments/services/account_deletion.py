"""What becomes of a tournament when an organiser's account is deleted."""

from arena.accounts.models import User
from arena.tournaments.models import Tournament, TournamentState
from arena.tournaments.services import creation, start
from arena.tournaments.services.revisions import changing


def remove_deleted_organiser(user: User, **kwargs: object) -> None:
    for tournament in Tournament.objects.unfinished().filter(venue__organisers=user).order_by("pk"):
        with changing(tournament):
            hosts = tournament.venue.organisers
            if not hosts.filter(is_active=True).exclude(pk=user.pk).exists():
                _leave_to_itself(tournament, user)
            hosts.remove(user)


def _leave_to_itself(tournament: Tournament, user: User) -> None:
    """Nobody will be there to start it, resume it or reveal a round."""
    if tournament.is_ahead and tournament.starts_at is None:
        start.cancel_tournament(tournament, user, "Its last organiser has left the arena.")
        return
    if tournament.state == TournamentState.PAUSED:
        start.resume_tournament(tournament, user)
    creation.change_settings(tournament, user, {"hold_back": False})
