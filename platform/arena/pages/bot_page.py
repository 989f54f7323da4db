"""A bot's page. It is in this app because it shows ladders, matches and tournaments together."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from arena.bots.access import get_bot_or_404
from arena.bots.models import Bot
from arena.bots.ownership import get_owners
from arena.bots.views.version_detail import get_progress_context
from arena.games.access import get_visible_matches
from arena.games.filters import filter_by_participant
from arena.ladders.models import Entry, Ladder
from arena.tournaments.models import Tournament

VERSIONS_SHOWN = 5
MATCHES_SHOWN = 8
TOURNAMENTS_SHOWN = 10


@require_safe
def bot_detail(request: HttpRequest, name: str) -> HttpResponse:
    bot = get_bot_or_404(name)
    owners = get_owners(bot)
    is_owner = request.user in owners
    matches = filter_by_participant(get_visible_matches(request.user), bot=bot)
    context = {
        "bot": bot,
        "owners": owners,
        "is_owner": is_owner,
        "versions": list(bot.versions.defer("build_log").order_by("-number")[:VERSIONS_SHOWN]),
        "recent_matches": list(matches[:MATCHES_SHOWN]),
        "tournament_entries": _get_tournament_entries(request, bot),
        **_get_ratings_context(bot, is_owner),
    }
    if is_owner:
        # The version may have become live since the bot was read.
        versions = bot.versions.with_files().select_related("bot__live_version")
        requested = versions.order_by("requested_at", "number").last()
        if requested is not None and requested != bot.live_version:
            context |= get_progress_context(requested)
    return render(request, "pages/bot_detail.html", context)


def _get_ratings_context(bot: Bot, is_owner: bool) -> dict[str, Any]:
    """Return the bot's ladder entries, and for an owner the ladders that it could also enter."""
    entries = list(bot.entries.select_related("ladder", "player", "version").order_by("ladder"))
    entered = [entry.ladder_id for entry in entries if entry.state != Entry.State.LEFT]
    other_ladders = Ladder.objects.filter(closed_at=None).exclude(pk__in=entered)
    can_enter = is_owner and bot.live_version_id and not bot.retired
    may_change = any(entry.may_change_soon for entry in entries) if entries else bot.live_version_id
    return {
        "ladder_entries": entries,
        "other_ladders": other_ladders if can_enter else [],
        "ratings_may_change": may_change and not bot.retired and not bot.house,
    }


def _get_tournament_entries(request: HttpRequest, bot: Bot) -> QuerySet[Any]:
    visible = Tournament.objects.visible_to(request.user)
    entries = bot.tournament_entries.filter(tournament__in=visible).select_related("tournament")
    entries = entries.defer("tournament__snapshot", "tournament__description")
    return entries.order_by("-pk")[:TOURNAMENTS_SHOWN]
