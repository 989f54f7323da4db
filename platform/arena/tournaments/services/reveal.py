"""Holding results back and revealing them round by round, for a live show."""

from django.db.models import Max

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.games.models import Match
from arena.tournaments.models import Tournament, TournamentState
from arena.tournaments.services import rounds, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_organiser
from arena.tournaments.services.revisions import new_revision


def reveal_next_round(tournament: Tournament, user: User, round: int | None = None) -> None:
    """Publish the next round's results. Naming the round makes a repeated request harmless."""
    require_organiser(tournament, user)
    with new_revision(tournament):
        if not tournament.hold_back:
            raise UserError("This tournament does not hold results back. They are already shown.")
        next_round = tournament.revealed + 1
        if round is not None and round < next_round:
            return
        if round is not None and round > next_round:
            raise UserError(f"Rounds are revealed in order. Reveal round {next_round} first.")
        if tournament.state == TournamentState.FINISHED:
            raise UserError("Every round has already been revealed.")
        if next_round > tournament.completed_rounds:
            raise UserError("You cannot reveal the next round until all its matches have ended.")
        store.save(tournament, revealed=next_round)
        if not tournament.keeps_deals_secret:
            fixtures = tournament.fixtures.filter(round=next_round)
            Match.objects.filter(fixture__in=fixtures).update(held_back=False)
        title = tournament.progress.get_round_title(next_round)
        log_action(tournament, user, f"revealed a round: {title}")
        _update_if_cancelled(tournament)


def apply_hold_back_setting(tournament: Tournament) -> None:
    """Hide or publish the matches after `hold_back` has changed. Call it in `new_revision`."""
    if tournament.hold_back and tournament.is_in_progress:
        # Spectators have already seen the completed rounds, so only later ones can be hidden.
        store.save(tournament, revealed=tournament.completed_rounds)
        later = tournament.fixtures.filter(round__gt=tournament.revealed)
        Match.objects.filter(fixture__in=later).update(held_back=True)
        return
    last_round = tournament.fixtures.aggregate(last=Max("round"))["last"]
    store.save(tournament, revealed=last_round or 0)
    if not tournament.keeps_deals_secret:
        store.get_matches(tournament).filter(held_back=True).update(held_back=False)
    _update_if_cancelled(tournament)


def _update_if_cancelled(tournament: Tournament) -> None:
    """Put the revealed results in its standings. `new_revision` does this only during play."""
    if tournament.state == TournamentState.CANCELLED:
        rounds.update_tournament(tournament)
