"""The template context of each tab of a tournament's page. It is the same for every spectator."""

from collections.abc import Callable, Mapping
from typing import Any

from arena.tournaments.models import Tournament
from arena.tournaments.presentation import cross_table
from arena.tournaments.presentation.bracket_layout import BracketLayout
from arena.tournaments.presentation.bracket_tree import BracketTree
from arena.tournaments.presentation.full_screen import build_slides
from arena.tournaments.presentation.spectator_view import SpectatorView

Query = Mapping[str, int]
Context = dict[str, Any]

# The numbers in a URL's query string that choose which part of a section is shown.
QUERY_PARAMETERS = ("from", "round", "down", "across", "page")
# A bracket of this size fits in a window without much scrolling.
BRACKET_ROWS, BRACKET_COLUMNS = 16, 10
AUDIT_LOG_PAGE_SIZE = 50


def get_tabs(tournament: Tournament) -> dict[str, str]:
    """Return the labels of the sections that have something to show. The first is the default."""
    tabs = {}
    if tournament.progress.has_bracket:
        tabs["bracket"] = "Bracket"
    if tournament.progress.standings:
        tabs["standings"] = "Standings"
        if tournament.format.has_league and not tournament.is_gauntlet:
            tabs["cross-table"] = "Cross-table"
        tabs["matches"] = "Matches"
    return tabs | {"entrants": "Entrants", "about": "About", "record": "Audit log"}


def _clamp(number: int, highest: int) -> int:
    return max(1, min(number, highest))


def _get_bracket_context(view: SpectatorView, query: Query) -> Context:
    if view.knockout is None:
        # This happens only between a redraw and the update that follows it.
        return {}
    tree = BracketTree(view, view.knockout)
    default = tree.choose_first_round(BRACKET_ROWS, BRACKET_COLUMNS)
    first_round = _clamp(query.get("from", default), tree.last_round)
    return {
        "layout": BracketLayout(tree.get_roots_from(first_round)),
        "first_round": first_round,
        "round_titles": view.tournament.progress.round_titles[view.league_rounds :],
    }


def _get_cross_table_context(view: SpectatorView, query: Query) -> Context:
    blocks = cross_table.get_block_labels(view.tournament.size)
    row_block = _clamp(query.get("down", 1), len(blocks))
    column_block = _clamp(query.get("across", row_block), len(blocks))
    table = cross_table.build_cross_table(view, row_block, column_block)
    return {"table": table, "blocks": blocks, "row_block": row_block, "column_block": column_block}


def _get_matches_context(view: SpectatorView, query: Query) -> Context:
    progress = view.tournament.progress
    round = _clamp(query.get("round", progress.current_round), len(progress.round_titles))
    title = progress.get_round_title(round)
    return {"round": round, "title": title, "pairings": view.get_round_pairings(round)}


def _get_entrants_context(view: SpectatorView, query: Query) -> Context:
    return {"entries": view.tournament.entries.for_list()}


def _get_about_context(view: SpectatorView, query: Query) -> Context:
    return {"organisers": view.tournament.venue.organisers.order_by("username")}


def _get_audit_log_context(view: SpectatorView, query: Query) -> Context:
    page, size = max(1, query.get("page", 1)), AUDIT_LOG_PAGE_SIZE
    # One extra row shows whether there is another page, without a query to count them.
    rows = view.build_audit_log_rows(view.get_audit_log()[(page - 1) * size : page * size + 1])
    return {"rows": rows[:size], "page": page, "has_next_page": len(rows) > size}


# By the section's name in its URL, which is also the name of its template in sections/.
CONTEXT_BUILDERS: dict[str, Callable[[SpectatorView, Query], Context]] = {
    "bracket": _get_bracket_context,
    "standings": lambda view, query: {},
    "cross-table": _get_cross_table_context,
    "matches": _get_matches_context,
    "entrants": _get_entrants_context,
    "about": _get_about_context,
    "record": _get_audit_log_context,
    "screen": lambda view, query: build_slides(view),
}
