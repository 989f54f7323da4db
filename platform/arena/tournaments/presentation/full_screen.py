"""The full-screen view for a projector, cut into slides that are shown in turn."""

import math
from typing import Any, TypeVar

from arena.tournaments.presentation.bracket_layout import BOX_WIDTH, COLUMN_GAP, BracketLayout
from arena.tournaments.presentation.bracket_tree import BracketNode, BracketTree, split_into_slides
from arena.tournaments.presentation.spectator_view import Pairing, SpectatorView
from ranking.tournaments import FormatKind

T = TypeVar("T")

# How much fits on one slide and can still be read from the back of a room.
BRACKET_ROWS, BRACKET_COLUMNS = 10, 7
FOLDED_BRACKET_ROWS = 16
BRACKET_ROWS_BELOW_PODIUM, BRACKET_COLUMNS_BELOW_PODIUM = 2, 3
STANDINGS_ROWS_PER_SLIDE = 16
SIDES_PER_SLIDE = 32
NAMES_PER_SLIDE = 80
# In the bracket's SVG units. A bracket of this width is drawn at full size on a 720p screen.
BRACKET_WIDTH = 1200
SEED_AND_SCORE_WIDTH, LETTER_WIDTH = 60, 9


def build_slides(view: SpectatorView) -> dict[str, Any]:
    """Return the slides as a template context: the bracket, the entrants, or else the league."""
    tournament = view.tournament
    if tournament.progress.has_bracket and view.knockout and not _is_before_knockout(view):
        return {"bracket_slides": _build_bracket_slides(view, BracketTree(view, view.knockout))}
    if not tournament.progress.standings:
        entries = list(tournament.entries.for_list())
        return {"name_slides": _split_evenly(entries, NAMES_PER_SLIDE)}
    if tournament.is_gauntlet:
        return {"score_slides": _split_evenly(view.standings, STANDINGS_ROWS_PER_SLIDE)}
    # The podium takes the upper half of the screen.
    rows = math.ceil(STANDINGS_ROWS_PER_SLIDE / 2) if view.podium else STANDINGS_ROWS_PER_SLIDE
    return {
        "standings_slides": _split_evenly(view.standings, rows),
        "pairing_slides": _build_pairing_slides(view),
    }


def _build_bracket_slides(view: SpectatorView, tree: BracketTree) -> list[BracketLayout]:
    rows, columns = BRACKET_ROWS, BRACKET_COLUMNS
    if view.podium:
        rows, columns = BRACKET_ROWS_BELOW_PODIUM, BRACKET_COLUMNS_BELOW_PODIUM
    roots = tree.get_roots_from(tree.choose_first_round(rows, columns))
    can_fold = view.tournament.kind != FormatKind.DOUBLE
    if can_fold and BRACKET_ROWS < roots[0].rows <= FOLDED_BRACKET_ROWS:
        return [BracketLayout(roots, is_folded=True)]
    slides = split_into_slides(roots, rows, columns)
    return [BracketLayout(slide, box_width=_choose_box_width(slide)) for slide in slides]


def _choose_box_width(roots: list[BracketNode]) -> int:
    """Widen the boxes for long names, as far as the slide has width to spare."""
    lines = (line for root in roots for node in root.walk() for line in node.lines)
    longest = max((len(line.side.entrant.name) for line in lines if line.side), default=0)
    available = BRACKET_WIDTH // max(root.columns for root in roots) - COLUMN_GAP
    return max(BOX_WIDTH, min(available, SEED_AND_SCORE_WIDTH + LETTER_WIDTH * longest))


def _build_pairing_slides(view: SpectatorView) -> list[tuple[str, list[Pairing]]]:
    """Return each slide's title and pairings."""
    tournament, progress = view.tournament, view.tournament.progress
    if _is_before_knockout(view):
        last, first = view.league_rounds, view.league_rounds + 1
        titles = {
            last: progress.get_round_title(last),
            first: f"Next: {progress.get_round_title(first)}",
        }
    else:
        round = max(1, tournament.revealed) if tournament.hold_back else progress.current_round
        titles = {} if view.podium else {round: progress.get_round_title(round)}
    per_slide = SIDES_PER_SLIDE // tournament.format.sides
    slides = []
    for round, title in titles.items():
        parts = _split_evenly(view.get_round_pairings(round), per_slide)
        for number, part in enumerate(parts, 1):
            suffix = f", part {number} of {len(parts)}" if len(parts) > 1 else ""
            slides.append((title + suffix, part))
    return slides


def _is_before_knockout(view: SpectatorView) -> bool:
    """Whether the league has ended, and its knockout has no result yet.

    The audience then needs the league's last round and final standings more than an empty bracket.
    """
    if not (view.league_rounds and view.tournament.is_in_progress and view.knockout):
        return False
    pairings = view.build_pairings(view.knockout_fixtures)
    return not any(pairing.fixture.result and not pairing.is_bye for pairing in pairings)


def _split_evenly(items: list[T], max_size: int) -> list[list[T]]:
    """Split the items into as few parts as possible, of nearly equal length."""
    count = max(1, math.ceil(len(items) / max_size))
    size = max(1, math.ceil(len(items) / count))
    return [items[first : first + size] for first in range(0, len(items), size)]
