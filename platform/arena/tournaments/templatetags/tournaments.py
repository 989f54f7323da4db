from typing import Any

from django import template
from django.db.models import Q

from arena.bots.models import Bot
from arena.tournaments.models import Tournament

register = template.Library()


@register.inclusion_tag("tournaments/under_way.html", takes_context=True)
def tournaments_under_way(context: template.RequestContext) -> dict[str, Any]:
    visible = Tournament.objects.visible_to(context.request.user)
    coming = visible.unfinished().defer("snapshot", "description").alias(ahead=Q(size=0))
    return {"tournaments": coming.order_by("ahead", "-pk")[:5]}


@register.inclusion_tag("tournaments/of_bot.html", takes_context=True)
def bot_tournaments(context: template.RequestContext, bot: Bot) -> dict[str, Any]:
    visible = Tournament.objects.visible_to(context.request.user)
    entries = bot.tournament_entries.filter(tournament__in=visible).select_related("tournament")
    recent = entries.defer("tournament__snapshot", "tournament__description").order_by("-pk")
    return {"entries": recent[:10]}


@register.filter
def halves(points: float) -> str:
    whole = int(points)
    return str(whole) if points == whole else f"{whole or ''}½"
