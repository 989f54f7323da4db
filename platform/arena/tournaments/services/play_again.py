"""Voiding a match and playing it again, on an organiser's order."""

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit
from arena.games.models import Match
from arena.tournaments.models import IN_PROGRESS, Entry, Tournament, TournamentState
from arena.tournaments.services import opponents, results, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_organiser, require_state
from arena.tournaments.services.revisions import new_revision

PLAY_AGAIN_LIMIT = RateLimit("matches played again", count=60, seconds=3600)


def play_match_again(tournament: Tournament, user: User, key: str, reason: str) -> None:
    """Void a fixture's match, so that the next update creates another with new deals.

    This is refused once a later fixture depends on the result. It reopens a finished tournament.
    In a gauntlet the deals stay the same, since the version cannot have changed.
    """
    require_organiser(tournament, user)
    with new_revision(tournament):
        require_state(tournament, "play a match again", *IN_PROGRESS, TournamentState.FINISHED)
        if not reason:
            raise UserError("Give a reason. It will be shown in the audit log.", "reason")
        fixture = tournament.fixtures.filter(key=key).first()
        if fixture is None:
            raise UserError("The tournament has no such match.", status=404)
        if fixture.match is None:
            raise UserError("This fixture has no match, so there is nothing to play again.")
        if key in store.get_locked_keys(tournament, fixture.round):
            raise UserError(
                "This match cannot be played again, because later matches were drawn from its "
                "result."
            )
        if fixture.entries.exclude(state=Entry.State.ENTERED).exists():
            raise UserError(
                "This match cannot be played again, because one of its bots has left the "
                "tournament."
            )
        if deleted := fixture.entries.filter(version__package="").first():
            raise UserError(
                f"This match cannot be played again, because the files of {deleted.version} have "
                "been deleted. Ask its owners to upload that source code again. That makes it "
                "live, so they may then want to make their newer version live again."
            )
        if unplayable := opponents.get_unplayable_reason(tournament):
            raise UserError(unplayable)
        hit(PLAY_AGAIN_LIMIT, user)
        deals = "the same" if tournament.is_gauntlet else "new"
        results.discard_matches(
            Match.objects.filter(pk=fixture.match.pk),
            f"An organiser ordered the match to be played again with {deals} deals. {reason}",
        )
        tournament.fixtures.filter(key=key).update(match=None, result=None)
        store.save(tournament, completed_rounds=min(tournament.completed_rounds, fixture.round - 1))
        if tournament.state == TournamentState.FINISHED:
            store.save(tournament, state=TournamentState.RUNNING, finished_at=None)
            tournament.entries.update(rank=None)
        names = " v ".join(fixture.entries.order_by("seed").values_list("bot__name", flat=True))
        text = f"voided {fixture.match} ({names}) and ordered it to be played again"
        log_action(tournament, user, text, reason, fixture.round)
