"""Lookups and permission checks that the pages and the API share."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from arena.accounts.access import get_signed_in_user
from arena.accounts.models import User
from arena.bots.access import require_owner
from arena.bots.models import Bot
from arena.common import rate_limits
from arena.common.exceptions import UserError
from arena.ladders.models import Entry, Ladder
from arena.ladders.services import entries


def get_ladder_or_404(slug: str) -> Ladder:
    return get_object_or_404(Ladder, slug=slug)


def get_entry_or_404(slug: str, bot_name: str) -> Entry:
    related = ["ladder", "bot", "version", "player", "latest_check__version"]
    return get_object_or_404(
        Entry.objects.select_related(*related), ladder__slug=slug, bot__name=bot_name
    )


def require_operator(request: HttpRequest) -> User:
    user = get_signed_in_user(request)
    if not user.is_staff:
        raise PermissionDenied("Only the arena's operators can do this.")
    return user


def enter_own_bot(request: HttpRequest, ladder: Ladder, bot_name: str) -> Entry:
    """Enter a bot, if the user owns it and is within the hourly limit on entries."""
    bot = Bot.objects.find(bot_name)
    if bot is None:
        raise UserError(f"There is no bot called {bot_name}. Check the spelling.", field="bot")
    require_owner(request, bot)
    limit = rate_limits.RateLimit("ladder entries", settings.SPAR_ENTRIES_PER_HOUR, 3600)
    rate_limits.hit(limit, get_signed_in_user(request))
    return entries.enter_bot(ladder, bot)


def withdraw_own_bot(request: HttpRequest, entry: Entry) -> None:
    require_owner(request, entry.bot)
    entries.withdraw_entry(entry)
