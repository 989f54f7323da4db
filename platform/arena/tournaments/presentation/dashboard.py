"""What the organiser's page shows. It counts held-back results, so spectators must not see it."""

from dataclasses import dataclass

from django.db.models import Q
from django.utils import timezone

from arena.bots.models import Check
from arena.jobs import queue
from arena.jobs.models import Job
from arena.tournaments.models import Entry, Extension, Tournament, TournamentState
from arena.tournaments.presentation.time_estimate import TimeEstimate, estimate_time_left
from arena.tournaments.services.jobs import get_jobs
from arena.tournaments.services.start import count_eligible_entries
from spades.wording import pluralise


@dataclass(frozen=True)
class OrganiserDashboard:
    ready_count: int
    unready_entries: list[Entry]
    users_without_entry: list[str]
    estimate: TimeEstimate | None
    failed_job_count: int
    blocked_reason: str
    warnings: list[str]
    rounds_to_reveal: int
    next_reveal_title: str
    running_extensions: list[Extension]
    is_gauntlet: bool

    @property
    def start_confirmation(self) -> str:
        """The question that an organiser must confirm to start the tournament."""
        sentences = ["Close the entries and start the tournament?"]
        if broken := sum(e.status == "not-working" or e.bot.retired for e in self.unready_entries):
            sentences.append(
                f"{pluralise(broken, 'bot')} with no working version will be left out."
            )
        if missing := len(self.users_without_entry):
            sentences.append(f"{pluralise(missing, 'invited user')} did not enter a bot.")
        if count := len(self.running_extensions):
            effect = "will go on after the start" if self.is_gauntlet else "will end now"
            sentences.append(f"{pluralise(count, 'extension')} {effect}.")
        return " ".join([*sentences, *self.warnings])


def build_dashboard(tournament: Tournament) -> OrganiserDashboard:
    ready_count, unready, users_without_entry = 0, [], []
    if tournament.is_before_start:
        entries = tournament.entries.filter(state=Entry.State.ENTERED)
        is_unready = Q(check_state=Check.State.WAITING) | Q(version=None) | Q(bot__retired=True)
        unready = list(entries.filter(is_unready).for_list())
        ready_count = entries.count() - len(unready)
        users_without_entry = _get_users_without_entry(tournament)
    jobs = get_jobs(tournament)
    failed_job_count = jobs.filter(state=Job.State.FAILED).count()
    # The page explains these two causes itself.
    is_explained = failed_job_count or tournament.state == TournamentState.PAUSED
    unrevealed = max(0, tournament.completed_rounds - tournament.revealed)
    return OrganiserDashboard(
        ready_count=ready_count,
        unready_entries=unready,
        users_without_entry=users_without_entry,
        estimate=estimate_time_left(tournament),
        failed_job_count=failed_job_count,
        blocked_reason="" if is_explained else queue.get_blocked_reason(jobs),
        warnings=get_format_warnings(tournament),
        rounds_to_reveal=unrevealed if tournament.hold_back else 0,
        next_reveal_title=tournament.progress.get_round_title(tournament.revealed + 1),
        running_extensions=_get_running_extensions(tournament),
        is_gauntlet=tournament.is_gauntlet,
    )


def get_format_warnings(tournament: Tournament) -> list[str]:
    """Warn of the rematches, second byes and faulty opponents that starting now would bring."""
    if not tournament.is_before_start:
        return []
    faulty = [
        f"The opponent {opponent} failed its check under this tournament's settings, so it may "
        "lose games by faults. Choose another opponent, or change the settings."
        for opponent in tournament.opponents
        if opponent.latest_check and opponent.latest_check.state == Check.State.FAILED
    ]
    return faulty + tournament.format.warnings(count_eligible_entries(tournament))


def _get_running_extensions(tournament: Tournament) -> list[Extension]:
    if not tournament.allows_extensions:
        return []
    running = tournament.extensions.filter(until__gt=timezone.now())
    return list(running.select_related("user").order_by("until"))


def _get_users_without_entry(tournament: Tournament) -> list[str]:
    watchers = tournament.venue.watchers.filter(is_active=True)
    users = watchers.exclude(bots__tournament_entries__tournament=tournament)
    users = users.exclude(pk__in=tournament.venue.organisers.values("pk"))
    return list(users.order_by("username").values_list("username", flat=True))
