"""Entries' practice results. Only their owners and the organisers may see them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from django.db.models import Exists, F, OuterRef, QuerySet

from arena.accounts.models import User
from arena.games.models import Match
from arena.tournaments.models import Entry, PracticeMatch, Tournament
from arena.tournaments.presentation.scores import OpponentScore, Scorecard
from arena.tournaments.services import practice
from ranking.gauntlet_score import BoardScore, estimate_score

VERSIONS_SHOWN = 10


@dataclass(frozen=True)
class PracticeResult:
    version: int
    card: Scorecard

    @property
    def is_playing(self) -> bool:
        return any(each.is_playing for each in self.card.opponents)


class _Row(NamedTuple):
    entry: int
    version__number: int
    opponent: int
    match: int
    match__participants__faults: int
    boards: Any
    is_visible: bool


def get_entry_practice(entry: Entry, user: User) -> list[PracticeResult]:
    """Return the results of the entry's latest versions, newest first."""
    limit = VERSIONS_SHOWN * len(entry.tournament.opponents)
    rows = _read_rows(entry.practice.order_by("-version__requested_at", "version"), user, limit)
    return _build_results(entry.tournament, rows)[entry.pk]


def get_practice_context(entry: Entry, user: User) -> dict[str, object]:
    """Return the context for `includes/practice.html`."""
    results, boards = get_entry_practice(entry, user), practice.count_boards(entry.tournament)
    is_queued = boards and practice.get_entries_without_practice().filter(pk=entry.pk).exists()
    return {
        "practice": results,
        "practice_boards": boards,
        "is_practice_queued": is_queued,
        "is_practice_pending": is_queued or any(result.is_playing for result in results),
    }


def get_current_practice(tournament: Tournament, user: User) -> dict[int, PracticeResult]:
    """Return the result of the version that each entry has now, by entry id."""
    rows = PracticeMatch.objects.filter(entry__tournament=tournament, version=F("entry__version"))
    by_entry = _build_results(tournament, _read_rows(rows, user))
    return {pk: results[0] for pk, results in by_entry.items()}


def _read_rows(rows: QuerySet[PracticeMatch], user: User, limit: int | None = None) -> list[_Row]:
    visible = Match.objects.visible_to(user).filter(pk=OuterRef("match"))
    annotated = rows.filter(match__participants__position=0).annotate(is_visible=Exists(visible))
    return list(map(_Row._make, annotated.values_list(*_Row._fields)[:limit]))


def _build_results(
    tournament: Tournament, rows: list[_Row]
) -> defaultdict[int, list[PracticeResult]]:
    grouped: defaultdict[tuple[int, int], dict[int, _Row]] = defaultdict(dict)
    for row in rows:
        grouped[row.entry, row.version__number][row.opponent] = row
    results = defaultdict(list)
    for (entry_id, number), by_opponent in grouped.items():
        # They differ only if an organiser has changed the opponents while this was being read.
        if by_opponent.keys() == {opponent.pk for opponent in tournament.opponents}:
            results[entry_id].append(PracticeResult(number, _build_card(tournament, by_opponent)))
    return results


def _build_card(tournament: Tournament, by_opponent: dict[int, _Row]) -> Scorecard:
    played, scores = [], []
    for opponent in tournament.opponents:
        row = by_opponent[opponent.pk]
        if boards := msgspec.convert(row.boards or [], list[BoardScore]):
            played.append(boards)
        scores.append(
            OpponentScore(
                opponent,
                estimate_score(boards) if boards else None,
                match_id=row.match if row.is_visible else None,
                is_playing=row.boards is None,
                faults=row.match__participants__faults,
            )
        )
    return Scorecard(estimate_score(*played) if len(played) == len(scores) else None, scores)
