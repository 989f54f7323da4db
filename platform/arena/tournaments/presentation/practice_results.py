"""Entries' practice results. Only their owners and the organisers may see them."""

from collections import defaultdict
from dataclasses import dataclass

import msgspec
from django.db.models import F, QuerySet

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


def get_entry_practice(entry: Entry) -> list[PracticeResult]:
    """Return the results of the entry's latest versions, newest first."""
    limit = VERSIONS_SHOWN * len(entry.tournament.opponents)
    return _load(entry.tournament, entry.practice.order_by("-version__requested_at"), limit)[
        entry.pk
    ]


def get_practice_context(entry: Entry) -> dict[str, object]:
    """Return the context for `includes/practice.html`."""
    results, boards = get_entry_practice(entry), practice.count_boards(entry.tournament)
    is_queued = boards and practice.get_entries_without_practice().filter(pk=entry.pk).exists()
    return {
        "practice": results,
        "practice_boards": boards,
        "is_practice_queued": is_queued,
        "is_practice_pending": is_queued or any(result.is_playing for result in results),
    }


def get_current_practice(tournament: Tournament) -> dict[int, PracticeResult]:
    """Return the result of the version that each entry has now, by entry id."""
    rows = PracticeMatch.objects.filter(entry__tournament=tournament, version=F("entry__version"))
    return {pk: results[0] for pk, results in _load(tournament, rows).items()}


def _load(
    tournament: Tournament, rows: QuerySet[PracticeMatch], limit: int | None = None
) -> defaultdict[int, list[PracticeResult]]:
    grouped: defaultdict[tuple[int, int], dict[int, tuple[int, object]]] = defaultdict(dict)
    columns = ("entry", "version__number", "opponent", "match", "boards")
    for entry_id, number, opponent_id, match_id, boards in rows.values_list(*columns)[:limit]:
        grouped[entry_id, number][opponent_id] = match_id, boards
    results = defaultdict(list)
    for (entry_id, number), matches in grouped.items():
        played, scores = [], []
        for opponent in tournament.opponents:
            pk, stored = matches.get(opponent.pk, (None, None))
            if boards := msgspec.convert(stored or [], list[BoardScore]):
                played.append(boards)
            score = estimate_score(boards) if boards else None
            scores.append(OpponentScore(opponent, score, pk, is_playing=stored is None))
        total = estimate_score(*played) if len(played) == len(scores) else None
        results[entry_id].append(PracticeResult(number, Scorecard(total, scores)))
    return results
