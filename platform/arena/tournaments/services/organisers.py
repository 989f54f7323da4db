"""Adding and removing a tournament's organisers."""

from arena.accounts.models import User
from arena.accounts.notices import send_notice
from arena.common.exceptions import UserError
from arena.tournaments.models import Tournament
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_organiser
from arena.tournaments.services.revisions import new_revision

MAX_ORGANISERS = 20


def add_organiser(tournament: Tournament, user: User, username: str) -> None:
    require_organiser(tournament, user)
    with new_revision(tournament):
        added = User.objects.named(username).filter(is_active=True).first()
        if added is None:
            raise UserError(
                f"There is no user called {username}. Check the spelling, or ask them to sign up.",
                "username",
            )
        organisers = tournament.venue.organisers
        if organisers.filter(pk=added.pk).exists():
            return
        if organisers.count() >= MAX_ORGANISERS:
            raise UserError(
                f"A tournament can have at most {MAX_ORGANISERS} organisers. Remove one first.",
                "username",
            )
        organisers.add(added)
        log_action(tournament, user, f"made {added.username} an organiser")
        text = f"{user.username} made you an organiser of {tournament.name}."
        send_notice([added], text, tournament.get_absolute_url())


def remove_organiser(tournament: Tournament, user: User, username: str) -> None:
    require_organiser(tournament, user)
    with new_revision(tournament):
        removed = tournament.venue.organisers.filter(pk__in=User.objects.named(username)).first()
        if removed is None:
            raise UserError(f"{username} is not an organiser of this tournament.", status=404)
        if removed.pk == tournament.creator_id:
            raise UserError("You cannot remove the organiser who created the tournament.")
        tournament.venue.organisers.remove(removed)
        log_action(tournament, user, f"removed {removed.username} from the organisers")
