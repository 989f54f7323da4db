"""Template tags that show matches and games on other apps' pages."""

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
    """List matches from `access.get_visible_matches`, from the point of view of `bot` if given."""
    rows = []
    for match in matches:
        participants = sorted(match.participants.all(), key=lambda each: each.bot != bot)
        leaders = [each for each in participants if each.rank == 1]
        has_winner = match.state == Match.State.FINISHED and len(leaders) == 1
        own = participants[0] if participants[0].bot == bot else None
        winner = leaders[0] if has_winner else None
        rows.append({"match": match, "participants": participants, "winner": winner, "own": own})
    return {"rows": rows}


@register.inclusion_tag("games/featured.html")
def featured_game() -> dict[str, Any]:
    return {"game": featured.choose_featured_game()}


@register.inclusion_tag("games/viewer_assets.html")
def viewer_assets() -> dict[str, Any]:
    return {"style_sheets": STYLE_SHEETS}
