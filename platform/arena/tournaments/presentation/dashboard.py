"""What an organiser needs to know at a glance. None of it is for spectators."""

from dataclasses import dataclass

from django.db.models import Q

from arena.bots.models import Check
from arena.jobs import queue
from arena.jobs.models import Job
from arena.tournaments import starting
from arena.tournaments.models import Entry, Tournament, TournamentState
from arena.tournaments.presentation.time_estimate import Forecast, estimate_time_left
from arena.tournaments.services import start


@dataclass(frozen=True)
class OrganiserDashboard:
    ready: int
    unready: list[Entry]
    without_entry: list[str]
    forecast: Forecast | None
    parked: int
    obstacle: str
    warnings: list[str]
    unrevealed: int
    next_title: str

    @property
    def question(self) -> str:
        """What to ask before the start."""
        missing = len(self.without_entry) + sum(e.status == "not-working" for e in self.unready)
        warning = f" {missing} with no working bot will be left out." if missing else ""
        return " ".join([f"Close the entries and start?{warning}", *self.warnings])


def format_warnings(tournament: Tournament) -> list[str]:
    """For the entries that would play if it started now, while the format can still be changed."""
    if not tournament.is_ahead:
        return []
    return tournament.format.warnings(starting.hopefuls(tournament))


def build_dashboard(tournament: Tournament) -> OrganiserDashboard:
    ready, unready, people = 0, [], []
    if tournament.is_ahead:
        entries = tournament.entries.filter(state=Entry.State.ENTERED)
        unready = list(
            entries.filter(Q(check_state=Check.State.WAITING) | Q(version=None)).listed()
        )
        ready = entries.count() - len(unready)
        idle = tournament.venue.watchers.filter(is_active=True).exclude(
            bots__tournament_entries__tournament=tournament
        )
        idle = idle.exclude(pk__in=tournament.venue.organisers.values("pk"))
        people = list(idle.order_by("username").values_list("username", flat=True))
    jobs = start.jobs_of(tournament)
    parked = jobs.filter(state=Job.State.FAILED).count()
    return OrganiserDashboard(
        ready=ready,
        unready=unready,
        without_entry=people,
        forecast=estimate_time_left(tournament),
        parked=parked,
        obstacle=""
        if parked or tournament.state == TournamentState.PAUSED
        else queue.get_blocked_reason(jobs),
        warnings=format_warnings(tournament),
        unrevealed=max(0, tournament.complete - tournament.revealed) if tournament.hold_back else 0,
        next_title=tournament.progress.title(tournament.revealed + 1),
    )
