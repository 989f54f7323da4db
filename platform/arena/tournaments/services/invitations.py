"""A tournament's invitation link, which lets users watch and enter."""

from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.tournaments.models import Tournament
from arena.tournaments.services import store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_organiser
from arena.tournaments.services.revisions import new_revision


def get_invitation_code(tournament: Tournament) -> str:
    """Derive the code from the site's secret key, so that the database holds no working link."""
    subject = f"{tournament.pk} {tournament.slug} {tournament.invitation_number}"
    return salted_hmac("tournament invitation", subject, algorithm="sha256").hexdigest()[:24]


def get_invitation_path(tournament: Tournament) -> str:
    code = get_invitation_code(tournament)
    return reverse("tournaments:invitation", args=[tournament.slug, code])


def get_tournament_by_invitation(slug: str, code: str) -> Tournament:
    tournament = Tournament.objects.filter(slug=slug).first()
    if tournament is None or not constant_time_compare(code, get_invitation_code(tournament)):
        raise UserError(
            "This invitation is not valid. Ask an organiser for a new link.", status=404
        )
    return tournament


def accept_invitation(tournament: Tournament, user: User) -> None:
    tournament.venue.watchers.add(user)


def renew_invitation(tournament: Tournament, user: User) -> None:
    """Replace the link. Users who have accepted the old one keep their access."""
    require_organiser(tournament, user)
    with new_revision(tournament):
        store.save(tournament, invitation_number=tournament.invitation_number + 1)
        log_action(tournament, user, "replaced the invitation link")
