"""The template tag that puts the standings on the home page."""

from typing import Any

from django import template

from arena.ladders.models import MAIN_RULE_SET, Ladder
from arena.ladders.presentation import standings

register = template.Library()

TOP_ENTRIES = 8


@register.inclusion_tag("ladders/top_standings.html")
def top_standings() -> dict[str, Any]:
    """Show the best bots on the main ladder."""
    ladder = Ladder.objects.filter(slug=MAIN_RULE_SET).first()
    if ladder is None:
        return {}
    return standings.build_table_context(ladder, list(ladder.entries.standings()[:TOP_ENTRIES]))
