"""A league's cross-table: how each entrant did against each opponent, or in each round."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.contrib.humanize.templatetags.humanize import ordinal
from django.db.models import Count, QuerySet
from django.utils.html import format_html

from arena.tournaments.models import Fixture
from arena.tournaments.presentation.spectator_view import Pairing, Side, SpectatorView, StandingsRow
from ranking.tournaments import FormatKind

# A school class fits in one table. A larger tournament is shown in blocks of BLOCK_SIZE entrants.
MAX_UNSPLIT_SIZE = 32
BLOCK_SIZE = 20

_TEXT_AND_OUTCOME_BY_MATCH_POINTS = {1: ("1", "won"), 0.5: ("½", "drawn"), 0: ("0", "lost")}


@dataclass(frozen=True)
class CellItem:
    """One fixture in a cell. With three or four sides, two entrants can meet more than once."""

    text: str
    outcome: str
    tooltip: str
    url: str

    def render(self) -> str:
        """Build the HTML here, because a template takes five times as long for a thousand cells."""
        if self.url:
            link = '<a class="{}" href="{}" title="{}">{}</a>'
            return format_html(link, self.outcome, self.url, self.tooltip, self.text)
        span = '<span class="{}" title="{}">{}</span>'
        return format_html(span, self.outcome, self.tooltip, self.text)


@dataclass(frozen=True)
class CrossTableRow(StandingsRow):
    # A cell is None where an entrant would meet itself.
    cells: list[list[CellItem] | None]


@dataclass(frozen=True)
class CrossTable:
    """A round robin has a column for each opponent. A Swiss tournament has one for each round."""

    opponents: list[StandingsRow]
    rounds: range
    rows: list[CrossTableRow]


def get_block_labels(size: int) -> list[str]:
    step = _get_block_size(size)
    return [f"{first + 1}–{min(first + step, size)}" for first in range(0, size, step)]


def build_cross_table(view: SpectatorView, row_block: int, column_block: int) -> CrossTable:
    """Build one block of the table. Blocks are numbered from 1, in the order of the standings."""
    if view.tournament.kind == FormatKind.SWISS:
        return _build_by_round(view, _get_block(view, row_block))
    return _build_by_opponent(view, _get_block(view, row_block), _get_block(view, column_block))


def _build_by_opponent(
    view: SpectatorView, rows: list[StandingsRow], opponents: list[StandingsRow]
) -> CrossTable:
    row_seeds, column_seeds = set(_get_seeds(rows)), _get_seeds(opponents)
    fixture_ids = _get_fixture_ids(view, rows)
    if row_seeds == set(column_seeds):
        fixture_ids = fixture_ids.alias(entrants=Count("pk")).filter(entrants__gt=1)
    else:
        fixture_ids = fixture_ids.intersection(_get_fixture_ids(view, opponents))
    items = defaultdict(list)
    for pairing in _get_league_pairings(view, fixture_ids):
        seeds, result = pairing.fixture.entrants, pairing.fixture.result
        for position, seed in enumerate(seeds):
            if result and seed in row_seeds:
                for other, match_points in result.match_points_against(position):
                    text, outcome = _TEXT_AND_OUTCOME_BY_MATCH_POINTS[match_points]
                    items[seed, seeds[other]].append(_build_item(pairing, text, outcome))

    def get_cells(seed: int) -> list[list[CellItem] | None]:
        return [None if seed == other else items[seed, other] for other in column_seeds]

    table_rows = [CrossTableRow(r.entrant, r.standing, get_cells(r.entrant.seed)) for r in rows]
    return CrossTable(opponents, range(0), table_rows)


def _build_by_round(view: SpectatorView, rows: list[StandingsRow]) -> CrossTable:
    ranks = {row.entrant.seed: row.standing.rank for row in view.standings}
    items = defaultdict(list)
    for pairing in _get_league_pairings(view, _get_fixture_ids(view, rows)):
        for side in pairing.sides:
            if pairing.is_bye:
                text = "–" if side.outcome == "lost" else "bye"
            else:
                opponents = (str(ranks[s.entrant.seed]) for s in pairing.sides if s is not side)
                text = f"{_abbreviate_outcome(pairing, side)} {', '.join(opponents)}"
            item = _build_item(pairing, text, side.outcome)
            items[side.entrant.seed, pairing.fixture.round].append(item)
    rounds = range(1, view.league_rounds + 1)
    table_rows = [
        CrossTableRow(row.entrant, row.standing, [items[row.entrant.seed, n] for n in rounds])
        for row in rows
    ]
    return CrossTable([], rounds, table_rows)


def _abbreviate_outcome(pairing: Pairing, side: Side) -> str:
    """Return W, D or L. With three or four sides, return the place, which says more."""
    if side.rank is None:
        return "v"
    return side.outcome[0].upper() if len(pairing.sides) == 2 else f"{ordinal(side.rank)} v"


def _build_item(pairing: Pairing, text: str, outcome: str) -> CellItem:
    scores = (f"{s.entrant.name} {'' if s.wins is None else s.wins}".strip() for s in pairing.sides)
    tooltip = ", ".join(filter(None, [*scores, pairing.note]))
    return CellItem(text, outcome, tooltip, pairing.match_url)


def _get_block_size(size: int) -> int:
    return MAX_UNSPLIT_SIZE if size <= MAX_UNSPLIT_SIZE else BLOCK_SIZE


def _get_block(view: SpectatorView, number: int) -> list[StandingsRow]:
    step = _get_block_size(view.tournament.size)
    return view.standings[(number - 1) * step : number * step]


def _get_seeds(rows: list[StandingsRow]) -> list[int]:
    return [row.entrant.seed for row in rows]


def _get_fixture_ids(view: SpectatorView, rows: list[StandingsRow]) -> QuerySet[Any, Any]:
    """Return a subquery that has a fixture's id once for each of these entrants in it."""
    entries = view.tournament.entries.filter(seed__in=_get_seeds(rows))
    return Fixture.entries.through.objects.filter(entry__in=entries.values("pk")).values("fixture")


def _get_league_pairings(view: SpectatorView, fixture_ids: QuerySet[Any, Any]) -> list[Pairing]:
    fixtures = view.get_fixtures().filter(round__lte=view.league_rounds, pk__in=fixture_ids)
    return view.build_pairings(fixtures)
