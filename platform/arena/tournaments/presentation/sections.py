"""What each tab of a tournament's page shows. It is the same for every spectator."""

from collections.abc import Callable, Mapping
from typing import Any

from arena.tournaments.models import Tournament
from arena.tournaments.presentation import cross_table
from arena.tournaments.presentation.bracket_layout import BracketLayout
from arena.tournaments.presentation.bracket_tree import BracketTree, split_into_slides
from arena.tournaments.presentation.spectator_view import SpectatorView
from ranking.tournaments import FormatKind

Choices = Mapping[str, int]
Context = dict[str, Any]

CHOICES = ("from", "round", "down", "across", "page")
# What fits in a window without much scrolling, and what can be read from the back of a room.
PAGE_ROWS, PAGE_COLUMNS = 16, 10
SCREEN_ROWS, SCREEN_COLUMNS, FOLDED_ROWS = 10, 7, 16
PODIUM_ROWS, PODIUM_COLUMNS = 4, 4
SCREEN_LINES, SCREEN_PAIRINGS, SCREEN_NAMES = 16, 16, 80
RECORD_LINES = 50


def tabs(tournament: Tournament) -> dict[str, str]:
    """The tabs that have something to show, with the one to open first."""
    shown = {}
    if tournament.progress.has_bracket:
        shown["bracket"] = "Bracket"
    if tournament.progress.standings:
        shown["standings"] = "Standings"
        if tournament.format.has_league:
            shown["cross-table"] = "Cross-table"
        shown["matches"] = "Matches"
    return shown | {"entrants": "Entrants", "about": "About", "record": "Record"}


def _within(choices: Choices, name: str, most: int, default: int = 1) -> int:
    return max(1, min(choices.get(name, default), most))


def _bracket(shown: SpectatorView, choices: Choices) -> Context:
    if shown.knockout is None:
        # Only between a redraw and the update that follows it.
        return {}
    tree = BracketTree(shown, shown.knockout)
    start = _within(choices, "from", tree.last_round, tree.fitting_start(PAGE_ROWS, PAGE_COLUMNS))
    titles = shown.tournament.progress.titles[shown.league_rounds :]
    return {"drawing": BracketLayout(tree.since(start)), "start": start, "titles": titles}


def _cross_table(shown: SpectatorView, choices: Choices) -> Context:
    blocks = cross_table.get_block_labels(shown.tournament.size)
    down = _within(choices, "down", len(blocks))
    across = _within(choices, "across", len(blocks), down)
    table = cross_table.build_cross_table(shown, down, across)
    return {"table": table, "blocks": blocks, "down": down, "across": across}


def _matches(shown: SpectatorView, choices: Choices) -> Context:
    progress = shown.tournament.progress
    round = _within(choices, "round", len(progress.titles), progress.round)
    return {"round": round, "title": progress.title(round), "pairings": shown.round(round)}


def _entrants(shown: SpectatorView, choices: Choices) -> Context:
    return {"entries": shown.tournament.entries.listed()}


def _about(shown: SpectatorView, choices: Choices) -> Context:
    return {"organisers": shown.tournament.venue.organisers.order_by("username")}


def _record(shown: SpectatorView, choices: Choices) -> Context:
    page = max(1, choices.get("page", 1))
    acts = shown.acts()[(page - 1) * RECORD_LINES : page * RECORD_LINES + 1]
    deeds = shown.record(acts)
    return {"deeds": deeds[:RECORD_LINES], "page": page, "more": len(deeds) > RECORD_LINES}


def _screen(shown: SpectatorView, choices: Choices) -> Context:
    """Sheets that each fit a projector, and are shown in turn."""
    progress = shown.tournament.progress
    if progress.has_bracket and shown.knockout and not _awaits_knockout(shown):
        tree = BracketTree(shown, shown.knockout)
        room = (PODIUM_ROWS, PODIUM_COLUMNS) if shown.podium else (SCREEN_ROWS, SCREEN_COLUMNS)
        roots = tree.since(tree.fitting_start(*room))
        if (
            shown.tournament.kind != FormatKind.DOUBLE
            and SCREEN_ROWS < roots[0].rows <= FOLDED_ROWS
        ):
            return {"drawings": [BracketLayout(roots, folded=True)]}
        return {"drawings": [BracketLayout(part) for part in split_into_slides(roots, *room)]}
    if not progress.standings:
        return {"name_sheets": _chunks(list(shown.tournament.entries.listed()), SCREEN_NAMES)}
    if _awaits_knockout(shown):
        last, first = shown.league_rounds, shown.league_rounds + 1
        titles = {last: progress.title(last), first: f"Next: {progress.title(first)}"}
    else:
        round = max(1, shown.tournament.revealed) if shown.tournament.hold_back else progress.round
        titles = {} if shown.podium else {round: progress.title(round)}
    per_sheet = 2 * SCREEN_PAIRINGS // shown.tournament.format.sides
    sheets = []
    for round, title in titles.items():
        parts = _chunks(shown.round(round), per_sheet)
        for number, part in enumerate(parts, 1):
            sheets.append((f"{title}, part {number} of {len(parts)}" if parts[1:] else title, part))
    return {"line_sheets": _chunks(shown.standings, SCREEN_LINES), "pairing_sheets": sheets}


def _awaits_knockout(shown: SpectatorView) -> bool:
    """Until the knockout has a result, the league's last round and final table are the news."""
    if not (shown.league_rounds and shown.tournament.is_under_way and shown.knockout):
        return False
    pairings = shown.pairings(shown.knockout_fixtures)
    return not any(pairing.fixture.result and len(pairing.sides) > 1 for pairing in pairings)


def _chunks(items: list[Any], most: int) -> list[list[Any]]:
    """Parts of much the same length."""
    count = max(1, -(-len(items) // most))
    size = max(1, -(-len(items) // count))
    return [items[first : first + size] for first in range(0, len(items), size)]


SECTIONS: dict[str, Callable[[SpectatorView, Choices], Context]] = {
    "bracket": _bracket,
    "standings": lambda shown, choices: {},
    "cross-table": _cross_table,
    "matches": _matches,
    "entrants": _entrants,
    "about": _about,
    "record": _record,
    "screen": _screen,
}
