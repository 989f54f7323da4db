"""The scheduler's periodic task, which starts tournaments and takes them from round to round."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from arena.tournaments.models import Tournament
from arena.tournaments.services import (
    entry_checks,
    extensions,
    practice,
    results,
    rounds,
    start,
    store,
    withdrawals,
)

Step = Callable[[Tournament], None]


def advance_tournaments() -> None:
    """Take every step that is due. When none is, this only reads."""
    due = _find_due_steps()
    errors: list[tuple[Tournament, Exception]] = []
    for tournament in Tournament.objects.filter(pk__in=due).order_by("pk") if due else ():
        try:
            for step in due[tournament.pk]:
                step(tournament)
        except Exception as error:
            errors.append((tournament, error))
    # Raised last, so that one broken tournament blocks no other. The status page shows the error.
    if errors:
        tournament, cause = errors[0]
        raise RuntimeError(f"Could not update tournament {tournament.slug}: {cause!r}") from cause


def _find_due_steps() -> dict[int, list[Step]]:
    """Return each tournament's due steps in the order to take them, by tournament id."""
    fields = ("kind", "state", "deadline", "starts_at", "revision", "updated_revision")
    unfinished = list(Tournament.objects.unfinished().only(*fields))
    steps: list[tuple[Step, set[int]]] = []
    has_gauntlet = any(tournament.is_gauntlet for tournament in unfinished)
    if has_gauntlet or any(tournament.is_before_start for tournament in unfinished):
        steps += [
            (entry_checks.follow_versions, _get_ids_with_new_versions()),
            (entry_checks.apply_check_changes, _get_ids_with_changed_checks()),
            (start.close_and_start_if_due, {t.pk for t in unfinished if start.is_due(t)}),
        ]
    if has_gauntlet:
        steps += [
            (extensions.close_extensions, extensions.get_due_tournament_ids()),
            (practice.score_practice, _get_ids_with_unscored_practice()),
            (practice.queue_practice, _get_ids_with_practice_to_queue()),
        ]
    if any(tournament.is_in_progress for tournament in unfinished):
        steps.append((withdrawals.withdraw_retired_bots, _get_ids_with_retired_bots()))
    outdated = {tournament.pk for tournament in unfinished if tournament.needs_update}
    steps += [
        (withdrawals.redraw_after_upgrade, outdated),
        (_update, outdated | _get_ids_with_ended_matches()),
    ]
    due: dict[int, list[Step]] = {}
    for step, tournament_ids in steps:
        for pk in tournament_ids:
            due.setdefault(pk, []).append(step)
    return due


def _update(tournament: Tournament) -> None:
    if not tournament.is_in_progress:
        with store.lock_tournament(tournament):
            # Its standings are final, unless an organiser has just reopened it by ordering a match
            # to be played again.
            if not tournament.is_in_progress:
                ended = results.get_ended_matches().filter(venue_id=tournament.venue_id)
                ended.update(tallied=True)
    elif not rounds.can_delay_update(tournament):
        rounds.update_if_due(tournament)


def _compile_once(build_query: Callable[[], QuerySet[Any, Any]]) -> Callable[[], set[int]]:
    """Turn a query for one column of ids into a function that runs its cached SQL.

    The scheduler repeats these queries on every pass, and the ORM takes many times longer to build
    one than the database takes to answer it. The query must not depend on the current time.
    """

    @cache
    def get_sql() -> tuple[str, Any]:
        return build_query().query.sql_with_params()

    def run() -> set[int]:
        with connection.cursor() as cursor:
            cursor.execute(*get_sql())
            return {pk for (pk,) in cursor.fetchall()}

    return run


@_compile_once
def _get_ids_with_new_versions() -> QuerySet[Any, Any]:
    return entry_checks.get_entries_with_new_version().values("tournament")


@_compile_once
def _get_ids_with_changed_checks() -> QuerySet[Any, Any]:
    checks = entry_checks.get_entries_with_changed_check().values("tournament")
    return checks.union(entry_checks.get_entries_with_changed_failure().values("tournament"))


@_compile_once
def _get_ids_with_unscored_practice() -> QuerySet[Any, Any]:
    return practice.get_unscored_practice().values("entry__tournament")


@_compile_once
def _get_ids_with_practice_to_queue() -> QuerySet[Any, Any]:
    return practice.get_entries_without_practice().values("tournament")


@_compile_once
def _get_ids_with_retired_bots() -> QuerySet[Any, Any]:
    return withdrawals.get_retired_entries().values("tournament")


@_compile_once
def _get_ids_with_ended_matches() -> QuerySet[Any, Any]:
    venues = results.get_ended_matches().values("venue")
    return Tournament.objects.filter(venue__in=venues).values("pk")
