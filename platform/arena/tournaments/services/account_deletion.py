"""What happens to a tournament when an organiser's account is deleted."""

from arena.accounts.models import User
from arena.tournaments.models import Tournament, TournamentState
from arena.tournaments.services.cancellation import cancel_tournament
from arena.tournaments.services.pause import resume_tournament
from arena.tournaments.services.revisions import new_revision
from arena.tournaments.services.settings import change_settings


def remove_deleted_organiser(user: User, **kwargs: object) -> None:
    for tournament in Tournament.objects.unfinished().filter(venue__organisers=user).order_by("pk"):
        with new_revision(tournament):
            organisers = tournament.venue.organisers
            if not organisers.filter(is_active=True).exclude(pk=user.pk).exists():
                _cancel_or_run_unattended(tournament, user)
            organisers.remove(user)


def _cancel_or_run_unattended(tournament: Tournament, user: User) -> None:
    """Make sure that it never waits for an organiser to start it, resume it or reveal a round."""
    if tournament.is_before_start and tournament.starts_at is None:
        cancel_tournament(tournament, user, "The account of its last organiser was deleted.")
        return
    if tournament.state == TournamentState.PAUSED:
        resume_tournament(tournament, user)
    change_settings(tournament, user, {"hold_back": False})
