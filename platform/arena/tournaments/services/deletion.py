"""Deleting a tournament that never started."""

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.tournaments.models import Tournament, TournamentState
from arena.tournaments.services import practice, store
from arena.tournaments.services.notices import notify_entrants
from arena.tournaments.services.permissions import require_organiser


def delete_tournament(tournament: Tournament, user: User) -> None:
    """Delete it with its entries and its audit log. The bots are not affected."""
    require_organiser(tournament, user)
    with store.lock_tournament(tournament):
        if tournament.size:
            raise UserError(
                "A tournament that has started cannot be deleted, because its results belong to "
                "the entrants too. You can cancel it, or make it private.",
                status=409,
            )
        if tournament.state != TournamentState.CANCELLED:
            text = f"{user.username} has deleted {tournament.name}. Your bot is not affected."
            notify_entrants(tournament, text, has_page=False)
        practice.discard_practice(tournament.entries.all())
        venue = tournament.venue
        tournament.delete()
        venue.delete()
