"""Who may act on a tournament, and in which state. Each function raises `UserError` otherwise."""

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.tournaments.models import Entry, Tournament, TournamentState

_STATE_DESCRIPTIONS: dict[str, str] = {
    TournamentState.OPEN: "has not started yet",
    TournamentState.CLOSED: "has not started yet",
    TournamentState.RUNNING: "is already running",
    TournamentState.PAUSED: "is paused",
    TournamentState.FINISHED: "has finished",
    TournamentState.CANCELLED: "has been cancelled",
}


def require_organiser(tournament: Tournament, user: User) -> None:
    if not tournament.is_organised_by(user):
        raise UserError("Only the tournament's organisers can do that.", status=403)


def require_owner_or_organiser(entry: Entry, user: User) -> None:
    if not entry.bot.is_owned_by(user) and not entry.tournament.is_organised_by(user):
        raise UserError(
            "Only the bot's owners and the tournament's organisers can do that.", status=403
        )


def require_state(tournament: Tournament, action: str, *states: TournamentState) -> None:
    """Refuse an action in any other state. `action` completes the sentence "You cannot ..."."""
    if tournament.state not in states:
        raise UserError(
            f"The tournament {_STATE_DESCRIPTIONS[tournament.state]}, so you cannot {action}."
        )
