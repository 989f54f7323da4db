"""Finding ladders and entries, and what an owner may do with them. Pages and API share these."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from arena.accounts.access import signed_in
from arena.accounts.models import User
from arena.bots.access import must_own
from arena.bots.models import Bot
from arena.common import limits
from arena.common.refusals import Refusal
from arena.ladders import entries
from arena.ladders.models import Entry, Ladder


def ladder_at(slug: str) -> Ladder:
    return get_object_or_404(Ladder, slug=slug)


def entry_at(slug: str, name: str) -> Entry:
    found = Entry.objects.select_related(
        "ladder", "bot", "version", "player", "latest_check__version"
    )
    return get_object_or_404(found, ladder__slug=slug, bot__name=name)


def operator(request: HttpRequest) -> User:
    user = signed_in(request)
    if not user.is_staff:
        raise PermissionDenied("Only the arena's operators may do this.")
    return user


def enter(request: HttpRequest, ladder: Ladder, name: str) -> Entry:
    bot = Bot.objects.filter(name=name).first()
    if bot is None:
        raise Refusal(f"There is no bot called {name}.", field="bot")
    must_own(request, bot)
    limit = limits.Limit("ladder entries", settings.SPAR_ENTRIES_PER_HOUR, 3600)
    limits.spend(limit, signed_in(request))
    return entries.enter(ladder, bot)


def leave(request: HttpRequest, entry: Entry) -> None:
    must_own(request, entry.bot)
    entries.leave(entry)
