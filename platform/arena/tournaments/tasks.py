"""What the scheduler calls, so that tournaments run themselves. When idle it only reads."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet

from arena.tournaments import starting
from arena.tournaments.models import Tournament
from arena.tournaments.prepared import prepared
from arena.tournaments.services import entry_checks, results, rounds, store, withdrawals

Step = Callable[[Tournament], None]


@prepared
def _with_new_versions() -> QuerySet[Any, Any]:
    return entry_checks.behind().values("tournament")


@prepared
def _with_new_verdicts() -> QuerySet[Any, Any]:
    return entry_checks.with_new_verdict().values("tournament")


@prepared
def _with_retired_bots() -> QuerySet[Any, Any]:
    return withdrawals.retired().values("tournament")


@prepared
def _with_ended_matches() -> QuerySet[Any, Any]:
    return Tournament.objects.filter(venue__in=results.ended_matches().values("venue")).values("pk")


def advance_tournaments() -> None:
    due = _due_steps()
    errors: list[tuple[Tournament, Exception]] = []
    for tournament in Tournament.objects.filter(pk__in=due).order_by("pk") if due else ():
        try:
            for step in due[tournament.pk]:
                step(tournament)
        except Exception as error:
            errors.append((tournament, error))
    # Only now, so that one holds up no other. The scheduler shows it on the status page.
    for tournament, cause in errors:
        raise RuntimeError(f"{tournament.slug} could not be moved on: {cause!r}") from cause


def _due_steps() -> dict[int, list[Step]]:
    """By tournament id, in the order in which to take them."""
    fields = ("state", "deadline", "starts_at", "revision", "updated_revision")
    unfinished = list(Tournament.objects.unfinished().only(*fields))
    work: list[tuple[Step, set[int]]] = []
    if any(tournament.is_ahead for tournament in unfinished):
        work += [
            (entry_checks.follow_versions, _with_new_versions()),
            (entry_checks.apply_check_results, _with_new_verdicts()),
            (starting.close_and_start_if_due, {t.pk for t in unfinished if starting.is_due(t)}),
        ]
    if any(tournament.is_under_way for tournament in unfinished):
        work.append((withdrawals.withdraw_retired, _with_retired_bots()))
    behind = {tournament.pk for tournament in unfinished if tournament.needs_update}
    work += [(withdrawals.redraw_if_missed, behind), (_update, behind | _with_ended_matches())]
    due: dict[int, list[Step]] = {}
    for step, tournaments in work:
        for pk in tournaments:
            due.setdefault(pk, []).append(step)
    return due


def _update(tournament: Tournament) -> None:
    if not tournament.is_under_way:
        with store.lock_tournament(tournament):
            # Its standings are final, unless a match has just been ordered to be played again.
            if not tournament.is_under_way:
                results.ended_matches().filter(venue_id=tournament.venue_id).update(tallied=True)
    elif not rounds.can_wait(tournament):
        rounds.update_if_due(tournament)
