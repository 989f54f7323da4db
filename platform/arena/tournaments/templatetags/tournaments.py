from functools import lru_cache
from typing import Any

from django import template
from django.contrib.humanize.templatetags.humanize import ordinal
from django.db.models import Q
from django.template.loader import render_to_string

from arena.tournaments.models import Tournament
from arena.tournaments.presentation.spectator_view import Pairing
from ranking.tournaments import EntrantStanding

register = template.Library()


@register.inclusion_tag("tournaments/includes/unfinished_list.html", takes_context=True)
def unfinished_tournaments(context: template.RequestContext) -> dict[str, Any]:
    visible = Tournament.objects.visible_to(context.request.user)
    coming = visible.unfinished().defer("snapshot", "description").alias(ahead=Q(size=0))
    return {"tournaments": coming.order_by("ahead", "-pk")[:5]}


@register.filter
def halves(points: float) -> str:
    whole = int(points)
    return str(whole) if points == whole else f"{whole or ''}½"


@register.filter
def match_record(standing: EntrantStanding) -> str:
    """Matches won, drawn and lost, or with more than two sides how often it took each place."""
    return "–".join(map(str, standing.places or (standing.won, standing.drawn, standing.lost)))


@register.filter
def match_record_label(standing: EntrantStanding) -> str:
    places = (str(ordinal(place)) for place in range(1, len(standing.places) + 1))
    return ", ".join(places) or "Won, drawn, lost"


@register.filter
def titled_pairing(pairing: Pairing) -> str:
    return _titled_pairing(pairing)


@lru_cache(maxsize=4096)
def _titled_pairing(pairing: Pairing) -> str:
    """An entry's page shows its whole path at every poll, and little of that has changed."""
    return render_to_string("tournaments/pairing.html", {"pairing": pairing, "titled": True})
