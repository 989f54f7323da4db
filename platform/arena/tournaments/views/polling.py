"""Pages that keep themselves up to date by polling their own URLs.

The cost of polling must not grow with the number of entrants. So a larger tournament's pages poll
less often, and what they share is rendered only every few seconds, however often it changes.

A poll has these query parameters:

    revision  the revision that the page shows
    until     a Unix time before which the page does not want a new list of entrants
    waiting   the id of an entry whose check the reader is waiting for
"""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string

from arena.bots.models import Check
from arena.tournaments.models import Entry, Tournament, TournamentState
from arena.tournaments.presentation import sections
from arena.tournaments.presentation.entry_summary import NextMatch, find_next_matches
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.views.revision_cache import RevisionCache
from arena.tournaments.views.shortcuts import NOT_FOUND, get_query_numbers, may_watch

# If every entrant keeps a page open, together they make about this many polls a second.
POLLS_PER_SECOND = 16
MIN_POLL_SECONDS = 2
# A reader who is waiting for a check polls at least this often, but only about that check.
CHECK_POLL_SECONDS = 4
# While a large tournament is open for entries, only every third poll gets a new list of entrants.
# The others ask only whether entries have closed, or the reader's own check has ended.
POLLS_PER_ENTRANT_LIST = 3
# The section name for entries' pages, which share data with each other but no HTML.
ENTRY_SECTION = "entry"


@dataclass(frozen=True)
class SharedPage:
    """The part of a page that is the same for everyone. Threads share it, so never change it."""

    tournament: Tournament
    view: SpectatorView
    organiser_ids: frozenset[int]
    poll_seconds: int
    next_matches: dict[int, NextMatch]
    # By user id. It is None before the start, when entries change too often to be cached.
    entries_by_owner: dict[int, list[Entry]] | None
    tabs: dict[str, str]
    section: str
    # The section's HTML, or None if it has nothing to show yet.
    content: str | None

    @property
    def revision(self) -> int:
        return self.tournament.revision

    def is_organiser(self, request: HttpRequest) -> bool:
        user = request.user
        return user.is_authenticated and (user.is_superuser or user.pk in self.organiser_ids)

    def get_own_entries(self, request: HttpRequest) -> list[Entry]:
        if not request.user.is_authenticated:
            return []
        if self.entries_by_owner is not None and is_poll(request):
            return self.entries_by_owner.get(request.user.pk, [])
        return list(self.tournament.entries.filter(bot__owners=request.user).for_summary())


class _PolledFields(NamedTuple):
    """The few fields of a tournament that every poll reads."""

    pk: int
    # A restored database can reuse an id, but not with the same time of creation.
    created_at: datetime
    state: str
    hold_back: bool
    revealed: int
    revision: int
    updated_revision: int
    venue__public: bool


page_cache = RevisionCache[SharedPage](size=128)


def is_poll(request: HttpRequest) -> bool:
    return "revision" in request.GET


def get_shared_page(request: HttpRequest, slug: str, section: str) -> SharedPage | None:
    """Return the cached page, or None for a poll that has nothing new to get.

    Such a poll costs one small query. If the tournament is public, it does not load the session.
    """
    rows = Tournament.objects.filter(slug=slug).values_list(*_PolledFields._fields)
    current = next(map(_PolledFields._make, rows), None)
    if current is None or not (current.venue__public or may_watch(request, slug)):
        raise Http404(NOT_FOUND)
    poll = get_query_numbers(request, "revision", "waiting", "until", max_digits=15)
    seen = poll.get("revision")
    if seen == current.revision:
        return None
    has_check_ended = "waiting" in poll and not _is_being_checked(current.pk, poll["waiting"])
    is_early = time.time() < poll.get("until", 0) and current.state == TournamentState.OPEN
    if seen is not None and is_early and not has_check_ended:
        return None

    def get_max_lag(page: SharedPage) -> float:
        # An organiser who has just changed something must see the change.
        is_small = page.poll_seconds == MIN_POLL_SECONDS
        must_be_current = is_small or (not is_poll(request) and page.is_organiser(request))
        return 0 if must_be_current else page.poll_seconds / 2

    query = get_query_numbers(request, *sections.QUERY_PARAMETERS)
    # These are part of the key, so that a start, a finish or a revealed round is shown at once.
    phase = (current.state, current.hold_back, current.revealed)
    is_updated = current.updated_revision == current.revision
    key = (current.pk, current.created_at, phase, is_updated, section, *query.items())
    page = page_cache.get(
        key, current.revision, lambda: _build_shared_page(current.pk, section, query), get_max_lag
    )
    is_already_seen = seen is not None and page.revision <= seen <= current.revision
    return None if is_already_seen and not has_check_ended else page


def render_live_page(
    request: HttpRequest,
    name: str,
    page: SharedPage,
    context: dict[str, Any],
    entries: Iterable[Entry] = (),
) -> HttpResponse:
    """Render NAME.html or, for a poll, only its part NAME_live.html.

    The page polls more often while one of `entries` is being checked.
    """
    poll = {**get_query_numbers(request, *sections.QUERY_PARAMETERS), "revision": page.revision}
    seconds = page.poll_seconds
    if page.tournament.is_before_start and seconds > MIN_POLL_SECONDS:
        poll["until"] = int(time.time()) + POLLS_PER_ENTRANT_LIST * seconds
        if waiting := next((entry for entry in entries if entry.status == "checking"), None):
            poll["waiting"], seconds = waiting.pk, min(seconds, CHECK_POLL_SECONDS)
    context = {
        "tournament": page.tournament,
        "spectator_view": page.view,
        "content": page.content,
        "poll_url": f"{request.path}?{urlencode(poll)}",
        "poll_seconds": seconds,
        **context,
    }
    template = f"tournaments/{name}_live.html" if is_poll(request) else f"tournaments/{name}.html"
    return HttpResponse(render_to_string(template, context, request))


def _build_shared_page(pk: int, section: str, query: sections.Query) -> SharedPage:
    tournament = Tournament.objects.select_related("venue").get(pk=pk)
    view, tabs = SpectatorView(tournament), sections.get_tabs(tournament)
    section = section or next(iter(tabs))
    content = None
    if section in tabs or section == "screen":
        context = sections.CONTEXT_BUILDERS[section](view, query)
        context |= {"tournament": tournament, "spectator_view": view}
        content = render_to_string(f"tournaments/sections/{section}.html", context)
    size = tournament.size or tournament.entries.count()
    can_cache_entries = tournament.size and section in tabs
    return SharedPage(
        tournament=tournament,
        view=view,
        organiser_ids=frozenset(tournament.venue.organisers.values_list("pk", flat=True)),
        poll_seconds=max(MIN_POLL_SECONDS, math.ceil(size / POLLS_PER_SECOND)),
        next_matches={} if section == "screen" else find_next_matches(view),
        entries_by_owner=_group_entries_by_owner(tournament) if can_cache_entries else None,
        tabs=tabs,
        section=section,
        content=content,
    )


def _group_entries_by_owner(tournament: Tournament) -> dict[int, list[Entry]]:
    by_id = {entry.pk: entry for entry in tournament.entries.for_summary()}
    owned = tournament.entries.filter(bot__owners__isnull=False).order_by("pk")
    by_owner: dict[int, list[Entry]] = {}
    for pk, owner_id in owned.values_list("pk", "bot__owners"):
        by_owner.setdefault(owner_id, []).append(by_id[pk])
    return by_owner


def _is_being_checked(tournament_id: int, entry_id: int) -> bool:
    entries = Entry.objects.filter(pk=entry_id, tournament=tournament_id)
    return entries.filter(check_state=Check.State.WAITING).exists()
