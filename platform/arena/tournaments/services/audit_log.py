"""Writing a tournament's audit log. `SpectatorView` reads it."""

from arena.accounts.models import User
from arena.tournaments.models import Tournament


def log_action(
    tournament: Tournament, user: User | None, text: str, reason: str = "", round: int = 0
) -> None:
    """Log an action by a user, or an automatic one if `user` is None.

    The text completes a sentence that begins with the user's name: "paused the tournament". If it
    gives away something about a round, pass that round, so that it is held back with the results.
    """
    tournament.audit_log.create(user=user, text=text, reason=reason, round=round)
