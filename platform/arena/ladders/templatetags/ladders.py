"""The parts of other apps' pages that are about ratings."""

from typing import Any

from django import template

from arena.ladders.models import Ladder
from arena.ladders.presentation import standings

register = template.Library()

TOP = 8


@register.inclusion_tag("ladders/top_standings.html")
def ladder_top() -> dict[str, Any]:
    """The best few of the classic ladder."""
    ladder = Ladder.objects.filter(slug="classic").first()
    return standings.table(ladder, list(ladder.entries.standings()[:TOP])) if ladder else {}
