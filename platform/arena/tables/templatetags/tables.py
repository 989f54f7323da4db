"""Template tags that offer a game on other apps' pages."""

from typing import Any

from django import template
from django.urls import reverse

from arena.bots.models import Bot
from arena.games.match_report import get_bot_names
from arena.games.models import Game
from arena.tables import access
from arena.tables.models import Table
from arena.tables.players import get_player
from arena.tables.services import opponents
from arena.tables.views.game_rows import has_left
from viewer.formatting import get_seat_directions

register = template.Library()


@register.simple_tag(takes_context=True)
def latest_unfinished_table(context: template.RequestContext) -> Table | None:
    player = get_player(context.request)
    tables = access.get_own_tables(player)
    unfinished = tables.filter(state=Table.State.PLAYING, deal_index=None)
    return next((table for table in unfinished if not has_left(table, player)), None)


@register.inclusion_tag("tables/includes/play_against.html", takes_context=True)
def play_against(context: template.RequestContext, bot: Bot) -> dict[str, Any]:
    return {"opponent": bot.name, "can_play": opponents.can_play_against(context.request.user, bot)}


@register.inclusion_tag("tables/includes/allow_tables.html")
def allow_tables(bot: Bot) -> dict[str, Any]:
    return {"bot": bot, "is_opted_out": opponents.is_opted_out(bot)}


@register.inclusion_tag("tables/includes/play_deal_assets.html")
def play_deal_assets() -> dict[str, Any]:
    return {}


@register.inclusion_tag("tables/includes/play_deal.html")
def play_deal(game: Game) -> dict[str, Any]:
    """Offer the deals of a match's game."""
    names = get_bot_names(game.match)
    directions = get_seat_directions(game.match.rules)
    return {
        "deal_url": reverse("tables:match_deal", args=[game.match_id, game.board, game.table]),
        "try_url": reverse("tables:match_try", args=[game.match_id, game.board, game.table]),
        "rounds": range(1, game.summary.rounds + 1),
        "seats": zip(directions, (names[bot] for bot in game.summary.seating), strict=True),
    }
