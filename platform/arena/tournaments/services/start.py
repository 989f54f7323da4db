"""What an organiser does to the course of a tournament."""

from django.db.models import QuerySet
from django.utils import timezone

from arena.accounts.models import User
from arena.bots import checks, versions
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs import queue
from arena.jobs.models import Job
from arena.tournaments import starting
from arena.tournaments.models import BEFORE_START, UNDER_WAY, Entry, Tournament, TournamentState
from arena.tournaments.services import entry_checks, results, rounds, store
from arena.tournaments.services.creation import as_organiser, require_organiser
from ranking.tournaments import FormatError

REPLAYING = RateLimit("matches played again", count=60, seconds=3600)
RETRYING = RateLimit("retries", count=60, seconds=3600)


def _require(tournament: Tournament, verb: str, *states: TournamentState) -> None:
    if tournament.state not in states:
        now = tournament.get_state_display().lower()
        raise UserError(f"The tournament cannot be {verb} now. Its state is: {now}.")


def request_start(tournament: Tournament, user: User) -> None:
    """Close the entries now. Play begins as soon as their checks are done."""
    require_organiser(tournament, user)
    entry_checks.follow_versions(tournament)
    with as_organiser(tournament, user):
        _require(tournament, "started", *BEFORE_START)
        if tournament.is_starting:
            return
        try:
            tournament.format.check_size(starting.hopefuls(tournament))
        except FormatError as error:
            raise UserError(f"{error} Only working bots count. You can add house bots.") from error
        store.save(tournament, state=TournamentState.CLOSED, starts_at=timezone.now())
        store.save(tournament, deadline=tournament.closes_at)
        store.record(tournament, user, "closed the entries and gave the start")


def pause_tournament(tournament: Tournament, user: User) -> None:
    with as_organiser(tournament, user):
        _require(tournament, "paused", TournamentState.RUNNING)
        store.save(tournament, state=TournamentState.PAUSED)
        lifecycle.pause_matches(results.playing_matches(tournament))
        store.record(tournament, user, "paused the tournament")


def resume_tournament(tournament: Tournament, user: User) -> None:
    with as_organiser(tournament, user):
        _require(tournament, "resumed", TournamentState.PAUSED)
        store.save(tournament, state=TournamentState.RUNNING)
        lifecycle.pause_matches(results.playing_matches(tournament), paused=False)
        store.record(tournament, user, "resumed the tournament")


def cancel_tournament(tournament: Tournament, user: User, reason: str = "") -> None:
    with as_organiser(tournament, user):
        _require(tournament, "cancelled", *BEFORE_START, *UNDER_WAY)
        store.save(tournament, state=TournamentState.CANCELLED, finished_at=timezone.now())
        lifecycle.cancel_matches(
            results.playing_matches(tournament), "The tournament was cancelled."
        )
        store.record(tournament, user, "cancelled the tournament", reason)
        store.tell_entrants(tournament, f"{tournament.name} is cancelled. {reason}".strip())
        if tournament.size:
            rounds.update_tournament(tournament)


def reveal_next_round(tournament: Tournament, user: User, round: int | None = None) -> None:
    """Show the next round's results. Naming it makes a second press, or a retry, harmless."""
    with as_organiser(tournament, user):
        if not tournament.hold_back:
            raise UserError("This tournament holds nothing back.")
        due = tournament.revealed + 1
        if round is not None and round < due:
            return
        if round is not None and round > due:
            raise UserError(f"Rounds are revealed in order, and round {due} is next.")
        if tournament.state == TournamentState.FINISHED:
            raise UserError("Every round has been revealed.")
        if due > tournament.complete:
            raise UserError("The next round has not been played to its end yet.")
        store.save(tournament, revealed=due)
        Match.objects.filter(fixture__in=tournament.fixtures.filter(round=due)).update(
            held_back=False
        )
        store.record(tournament, user, f"revealed: {tournament.progress.title(due)}")
        if tournament.state == TournamentState.CANCELLED:
            rounds.update_tournament(tournament)


def play_match_again(tournament: Tournament, user: User, key: str, reason: str) -> None:
    """Strike a fixture's match and play it on new deals, while nothing depends on it."""
    with as_organiser(tournament, user):
        _require(tournament, "changed", *UNDER_WAY, TournamentState.FINISHED)
        if not reason:
            raise UserError("Give a reason, for the record.", "reason")
        fixture = tournament.fixtures.filter(key=key).first()
        if fixture is None:
            raise UserError("The tournament has no such match.", status=404)
        if fixture.match is None:
            raise UserError("No match has been played there.")
        if key in store.relied_on(tournament, fixture.round):
            raise UserError("Later matches were drawn from this result, so it must stand.")
        if fixture.entries.exclude(state=Entry.State.ENTERED).exists():
            raise UserError("One of its bots has left the tournament, so the result must stand.")
        hit(REPLAYING, user)
        results.discard(
            Match.objects.filter(pk=fixture.match.pk), f"Played again on new deals. {reason}"
        )
        tournament.fixtures.filter(key=key).update(match=None, result=None)
        store.save(tournament, complete=min(tournament.complete, fixture.round - 1))
        if tournament.state == TournamentState.FINISHED:
            store.save(tournament, state=TournamentState.RUNNING, finished_at=None)
            tournament.entries.update(rank=None)
        names = " v ".join(fixture.entries.order_by("seed").values_list("bot__name", flat=True))
        text = f"had {names} played again, in place of {fixture.match}"
        store.record(tournament, user, text, reason, fixture.round)


def jobs_of(tournament: Tournament) -> QuerySet[Job]:
    """All that the tournament waits for: builds and checks before its start, and then matches."""
    if not tournament.is_ahead:
        return lifecycle.get_jobs(results.playing_matches(tournament))
    awaited = entry_checks.undecided().filter(tournament=tournament)
    builds = Job.objects.filter(
        kind=versions.BUILD_JOB, subject__in=awaited.values("latest_check__version")
    )
    return builds | Job.objects.filter(
        kind=checks.CHECK_JOB, subject__in=awaited.values("latest_check")
    )


def retry(tournament: Tournament, user: User) -> None:
    """Put the jobs that kept failing on the arena's side back in line."""
    with as_organiser(tournament, user):
        hit(RETRYING, user)
        if queue.retry(jobs_of(tournament)):
            store.record(tournament, user, "retried the work that had failed on the arena's side")
