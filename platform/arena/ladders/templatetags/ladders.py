"""The parts of other apps' pages that are about ratings."""

from typing import Any

from django import template

from arena.bots.models import Bot
from arena.ladders import standings
from arena.ladders.models import Entry, Ladder

register = template.Library()

TOP = 8


@register.inclusion_tag("ladders/bot_ratings.html", takes_context=True)
def bot_ratings(context: template.RequestContext, bot: Bot) -> dict[str, Any]:
    """A bot's place on each of its ladders. Its owners can enter the others from here."""
    entries = list(bot.entries.select_related("ladder", "player", "version").order_by("ladder"))
    owner = bot.is_owned_by(context.request.user)
    inside = [entry.ladder_id for entry in entries if entry.state != Entry.State.LEFT]
    can_enter = owner and bot.live_version_id and not bot.retired
    moving = any(entry.unsettled for entry in entries) if entries else bot.live_version_id
    return {
        "request": context.request,
        "csrf_token": context.get("csrf_token"),
        "bot": bot,
        "entries": entries,
        "outside": Ladder.objects.filter(closed_at=None).exclude(pk__in=inside)
        if can_enter
        else [],
        "moving": moving and not bot.retired and not bot.house,
    }


@register.inclusion_tag("ladders/top.html")
def ladder_top() -> dict[str, Any]:
    """The best few of the classic ladder."""
    ladder = Ladder.objects.filter(slug="classic").first()
    return standings.table(ladder, list(ladder.entries.standings()[:TOP])) if ladder else {}
