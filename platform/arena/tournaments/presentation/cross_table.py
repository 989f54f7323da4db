"""Who did what against whom in a league, a block at a time."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.contrib.humanize.templatetags.humanize import ordinal
from django.db.models import Count, QuerySet
from django.utils.html import format_html

from arena.tournaments.models import Fixture
from arena.tournaments.presentation.spectator_view import Line, Pairing, Side, SpectatorView
from ranking.tournaments import FormatKind

# A class fits in one table. A larger field is shown in blocks.
WHOLE, BLOCK = 32, 20


@dataclass(frozen=True)
class Mark:
    text: str
    outcome: str
    told: str
    url: str
    points: float

    def html(self) -> str:
        """Made here, since a template takes five times as long over a thousand cells."""
        if self.url:
            link = '<a class="{}" href="{}" title="{}">{}</a>'
            return format_html(link, self.outcome, self.url, self.told, self.text)
        return format_html(
            '<span class="{}" title="{}">{}</span>', self.outcome, self.told, self.text
        )


@dataclass(frozen=True)
class Row:
    line: Line
    # None where an entrant would meet itself.
    cells: list[list[Mark] | None]


@dataclass(frozen=True)
class CrossTable:
    """A round robin has a column for each opponent, and Swiss one for each round."""

    opponents: list[Line]
    rounds: range
    rows: list[Row]


def get_block_labels(size: int) -> list[str]:
    step = _block_size(size)
    return [f"{first + 1}–{min(first + step, size)}" for first in range(0, size, step)]


def _block_size(size: int) -> int:
    return WHOLE if size <= WHOLE else BLOCK


def _block(shown: SpectatorView, number: int) -> list[Line]:
    step = _block_size(shown.tournament.size)
    return shown.standings[(number - 1) * step : number * step]


def build_cross_table(shown: SpectatorView, down: int, across: int) -> CrossTable:
    """The blocks are counted from 1, in the order of the standings."""
    lines = _block(shown, down)
    fixtures = shown.fixtures().filter(round__lte=shown.league_rounds)
    if shown.tournament.kind == FormatKind.SWISS:
        theirs = fixtures.filter(pk__in=_links(shown, lines).values("fixture"))
        return _by_round(shown, lines, shown.pairings(theirs))
    opponents = _block(shown, across)
    meetings = _links(shown, lines).values("fixture")
    if across == down:
        meetings = meetings.alias(entrants=Count("pk")).filter(entrants__gt=1)
    else:
        meetings = meetings.intersection(_links(shown, opponents).values("fixture"))
    fixtures = fixtures.filter(pk__in=meetings)
    marks, in_rows = defaultdict(list), set(_seeds(lines))
    for pairing in shown.pairings(fixtures):
        seeds, result = pairing.fixture.entrants, pairing.fixture.result
        for position, seed in enumerate(seeds):
            if result and seed in in_rows:
                for other, points in result.match_points_against(position):
                    marks[seed, seeds[other]].append(_against(pairing, points))
    rows = [
        Row(line, [None if a == b else marks[a, b] for b in _seeds(opponents)])
        for line, a in zip(lines, _seeds(lines), strict=True)
    ]
    return CrossTable(opponents, range(0), rows)


def _links(shown: SpectatorView, lines: list[Line]) -> QuerySet[Any]:
    entries = shown.tournament.entries.filter(seed__in=_seeds(lines))
    return Fixture.entries.through.objects.filter(entry__in=entries.values("pk"))


def _seeds(lines: list[Line]) -> list[int]:
    return [line.entrant.seed for line in lines]


def _against(pairing: Pairing, points: float) -> Mark:
    text, outcome = {1: ("1", "won"), 0.5: ("½", "drawn"), 0: ("0", "lost")}[points]
    return Mark(text, outcome, _told(pairing), pairing.url, points)


def _told(pairing: Pairing) -> str:
    sides = (f"{s.entrant.name} {'' if s.wins is None else s.wins}".strip() for s in pairing.sides)
    return ", ".join(filter(None, [*sides, pairing.note]))


def _by_round(shown: SpectatorView, lines: list[Line], pairings: list[Pairing]) -> CrossTable:
    rank_of = {line.entrant.seed: line.standing.rank for line in shown.standings}
    marks, bye_points = defaultdict(list), shown.tournament.format.bye_points
    for pairing in pairings:
        result = pairing.fixture.result
        for position, side in enumerate(pairing.sides):
            others = ", ".join(str(rank_of[s.entrant.seed]) for s in pairing.sides if s is not side)
            if others:
                text = f"{_finish(pairing, side)} {others}"
                points = (
                    sum(taken for _, taken in result.match_points_against(position))
                    if result
                    else 0
                )
            else:
                text = "–" if side.outcome == "lost" else "bye"
                points = bye_points if side.outcome == "won" else 0
            mark = Mark(text, side.outcome, _told(pairing), pairing.url, points)
            marks[side.entrant.seed, pairing.fixture.round].append(mark)
    rounds = range(1, shown.league_rounds + 1)
    rows = [Row(line, [marks[line.entrant.seed, round] for round in rounds]) for line in lines]
    return CrossTable([], rounds, rows)


def _finish(pairing: Pairing, side: Side) -> str:
    """At a table of three or four, a place says more than won or lost."""
    if side.rank is None:
        return "v"
    return side.outcome[0].upper() if len(pairing.sides) == 2 else f"{ordinal(side.rank)} v"
