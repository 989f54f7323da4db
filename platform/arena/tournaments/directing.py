"""What an organiser does to the course of a tournament."""

from django.db.models import QuerySet
from django.utils import timezone

from arena.accounts.models import User
from arena.bots import checks, versions
from arena.common.limits import Limit, spend
from arena.common.refusals import Refusal
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs import queue
from arena.jobs.models import Job
from arena.tournaments import ledger, results, running, starting, trials
from arena.tournaments.models import BEFORE_START, UNDER_WAY, Entry, State, Tournament
from arena.tournaments.organising import as_organiser, require_organiser
from ranking.tournaments import FormatError

REPLAYING = Limit("matches played again", count=60, seconds=3600)
RETRYING = Limit("retries", count=60, seconds=3600)


def _require(tournament: Tournament, verb: str, *states: State) -> None:
    if tournament.state not in states:
        now = tournament.get_state_display().lower()
        raise Refusal(f"The tournament cannot be {verb} now. Its state is: {now}.")


def start(tournament: Tournament, user: User) -> None:
    """Close the entries now. Play begins as soon as their checks are done."""
    require_organiser(tournament, user)
    trials.follow_versions(tournament)
    with as_organiser(tournament, user):
        _require(tournament, "started", *BEFORE_START)
        if tournament.is_starting:
            return
        try:
            tournament.format.check_size(starting.hopefuls(tournament))
        except FormatError as error:
            raise Refusal(f"{error} Only working bots count. You can add house bots.") from error
        ledger.save(tournament, state=State.CLOSED, starts_at=timezone.now())
        ledger.save(tournament, deadline=tournament.closes_at)
        ledger.record(tournament, user, "closed the entries and gave the start")


def pause(tournament: Tournament, user: User) -> None:
    with as_organiser(tournament, user):
        _require(tournament, "paused", State.RUNNING)
        ledger.save(tournament, state=State.PAUSED)
        lifecycle.pause_matches(results.playing_matches(tournament))
        ledger.record(tournament, user, "paused the tournament")


def resume(tournament: Tournament, user: User) -> None:
    with as_organiser(tournament, user):
        _require(tournament, "resumed", State.PAUSED)
        ledger.save(tournament, state=State.RUNNING)
        lifecycle.pause_matches(results.playing_matches(tournament), paused=False)
        ledger.record(tournament, user, "resumed the tournament")


def cancel(tournament: Tournament, user: User, reason: str = "") -> None:
    with as_organiser(tournament, user):
        _require(tournament, "cancelled", *BEFORE_START, *UNDER_WAY)
        ledger.save(tournament, state=State.CANCELLED, finished_at=timezone.now())
        lifecycle.cancel_matches(
            results.playing_matches(tournament), "The tournament was cancelled."
        )
        ledger.record(tournament, user, "cancelled the tournament", reason)
        ledger.tell_entrants(tournament, f"{tournament.name} is cancelled. {reason}".strip())
        if tournament.size:
            running.update(tournament)


def reveal(tournament: Tournament, user: User, round: int | None = None) -> None:
    """Show the next round's results. Naming it makes a second press, or a retry, harmless."""
    with as_organiser(tournament, user):
        if not tournament.hold_back:
            raise Refusal("This tournament holds nothing back.")
        due = tournament.revealed + 1
        if round is not None and round < due:
            return
        if round is not None and round > due:
            raise Refusal(f"Rounds are revealed in order, and round {due} is next.")
        if tournament.state == State.FINISHED:
            raise Refusal("Every round has been revealed.")
        if due > tournament.complete:
            raise Refusal("The next round has not been played to its end yet.")
        ledger.save(tournament, revealed=due)
        Match.objects.filter(fixture__in=tournament.fixtures.filter(round=due)).update(
            held_back=False
        )
        ledger.record(tournament, user, f"revealed: {tournament.progress.title(due)}")
        if tournament.state == State.CANCELLED:
            running.update(tournament)


def play_again(tournament: Tournament, user: User, key: str, reason: str) -> None:
    """Strike a fixture's match and play it on new deals, while nothing depends on it."""
    with as_organiser(tournament, user):
        _require(tournament, "changed", *UNDER_WAY, State.FINISHED)
        if not reason:
            raise Refusal("Give a reason, for the record.", "reason")
        fixture = tournament.fixtures.filter(key=key).first()
        if fixture is None:
            raise Refusal("The tournament has no such match.", status=404)
        if fixture.match is None:
            raise Refusal("No match has been played there.")
        if key in ledger.relied_on(tournament, fixture.round):
            raise Refusal("Later matches were drawn from this result, so it must stand.")
        if fixture.entries.exclude(state=Entry.State.ENTERED).exists():
            raise Refusal("One of its bots has left the tournament, so the result must stand.")
        spend(REPLAYING, user)
        results.discard(
            Match.objects.filter(pk=fixture.match.pk), f"Played again on new deals. {reason}"
        )
        tournament.fixtures.filter(key=key).update(match=None, result=None)
        ledger.save(tournament, complete=min(tournament.complete, fixture.round - 1))
        if tournament.state == State.FINISHED:
            ledger.save(tournament, state=State.RUNNING, finished_at=None)
            tournament.entries.update(rank=None)
        names = " v ".join(fixture.entries.order_by("seed").values_list("bot__name", flat=True))
        text = f"had {names} played again, in place of {fixture.match}"
        ledger.record(tournament, user, text, reason, fixture.round)


def jobs_of(tournament: Tournament) -> QuerySet[Job]:
    """All that the tournament waits for: builds and checks before its start, and then matches."""
    if not tournament.is_ahead:
        return lifecycle.jobs_of(results.playing_matches(tournament))
    awaited = trials.undecided().filter(tournament=tournament)
    builds = Job.objects.filter(
        kind=versions.BUILD, subject__in=awaited.values("latest_check__version")
    )
    return builds | Job.objects.filter(
        kind=checks.CHECK, subject__in=awaited.values("latest_check")
    )


def retry(tournament: Tournament, user: User) -> None:
    """Put the jobs that kept failing on the arena's side back in line."""
    with as_organiser(tournament, user):
        spend(RETRYING, user)
        if queue.retry(jobs_of(tournament)):
            ledger.record(tournament, user, "retried the work that had failed on the arena's side")
