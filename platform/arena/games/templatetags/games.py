"""Matches and games on other apps' pages."""

from collections.abc import Iterable
from typing import Any

from django import template

from arena.bots.models import Bot
from arena.games import featured
from arena.games.models import Match
from viewer.export import STYLE_SHEETS

register = template.Library()


@register.inclusion_tag("games/match_table.html")
def match_table(matches: Iterable[Match], bot: Bot | None = None) -> dict[str, Any]:
    """Matches from `access.get_visible_matches`. With a bot, each result is given from its side."""
    rows = []
    for match in matches:
        parts = sorted(match.participants.all(), key=lambda part: part.bot != bot)
        firsts = [part for part in parts if part.rank == 1]
        decided = match.state == Match.State.FINISHED and len(firsts) == 1
        own = parts[0] if parts[0].bot == bot else None
        winner = firsts[0] if decided else None
        rows.append({"match": match, "parts": parts, "winner": winner, "own": own})
    return {"rows": rows}


@register.inclusion_tag("games/featured.html")
def featured_game() -> dict[str, Any]:
    return {"game": featured.choose_featured_game()}


@register.inclusion_tag("games/viewer_assets.html")
def viewer_assets() -> dict[str, Any]:
    return {"style_sheets": STYLE_SHEETS}
