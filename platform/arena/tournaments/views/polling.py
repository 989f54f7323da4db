"""Pages that keep themselves up to date. Each polls its own URL, and says which revision it has.

What the polls cost must not grow with the field. So a larger tournament's pages ask less often,
and what they share is rendered only every few seconds, however often it changes.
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
from arena.tournaments.presentation import entry_summary, sections
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.views.revision_cache import RevisionCache
from arena.tournaments.views.shortcuts import NOT_FOUND, is_admitted, whole_numbers

# If every entrant keeps a page open, they make about so many polls a second together.
POLLS_PER_SECOND = 16
MIN_POLL_SECONDS = 2
# Someone who waits for a check asks at least this often, but only about that check.
VERDICT_POLL_SECONDS = 4
# While entries pour in, only one poll in so many renews their list. The others ask only whether
# entries have closed, or the reader's own check is done.
POLLS_PER_ENTRANT_LIST = 3
# The section of an entry's page, which shares data with other entries' pages but no HTML.
ENTRY = "entry"


@dataclass(frozen=True)
class SharedPage:
    """The part of a page that is the same for everyone. Threads share it, so it is read only."""

    tournament: Tournament
    shown: SpectatorView
    organisers: frozenset[int]
    poll_seconds: int
    next_matches: entry_summary.NextMatches
    # By user id, once it has started. Until then an entry changes too often to be shared.
    entries_by_owner: dict[int, list[Entry]] | None
    tabs: dict[str, str]
    section: str
    # None for a tab that has nothing to show yet.
    content: str | None

    @property
    def revision(self) -> int:
        return self.tournament.revision

    def is_organiser(self, request: HttpRequest) -> bool:
        user = request.user
        return user.is_authenticated and (user.is_superuser or user.pk in self.organisers)

    def entries_of(self, request: HttpRequest) -> list[Entry]:
        if not request.user.is_authenticated:
            return []
        if self.entries_by_owner is not None and is_poll(request):
            return self.entries_by_owner.get(request.user.pk, [])
        return list(self.tournament.entries.filter(bot__owners=request.user).brief())


class _Status(NamedTuple):
    """The little that every poll reads."""

    pk: int
    # A restored database can give an id out again, but not with the same time of creation.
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


def shared_page(request: HttpRequest, slug: str, section: str) -> SharedPage | None:
    """None for a poll that has no news, which takes one small query, and if public no session."""
    rows = Tournament.objects.filter(slug=slug).values_list(*_Status._fields)
    status = next(map(_Status._make, rows), None)
    if status is None or not (status.venue__public or is_admitted(request, slug)):
        raise Http404(NOT_FOUND)
    seen, waiting, until = (_number(request, name) for name in ("revision", "waiting", "until"))
    if seen == status.revision:
        return None
    has_verdict = waiting is not None and not _is_being_checked(status.pk, waiting)
    is_early = until is not None and time.time() < until and status.state == TournamentState.OPEN
    if seen is not None and is_early and not has_verdict:
        return None

    def max_lag(page: SharedPage) -> float:
        # An organiser who has just changed something must see it.
        is_small = page.poll_seconds == MIN_POLL_SECONDS
        is_exact = is_small or (not is_poll(request) and page.is_organiser(request))
        return 0 if is_exact else page.poll_seconds / 2

    choices = whole_numbers(request, *sections.CHOICES)
    # A start, an end or a revealed round is never kept waiting.
    phase = (status.state, status.hold_back, status.revealed)
    is_updated = status.updated_revision == status.revision
    key = (status.pk, status.created_at, phase, is_updated, section, *choices.items())
    page = page_cache.get(key, status.revision, lambda: _make(status.pk, section, choices), max_lag)
    is_old = seen is not None and page.revision <= seen <= status.revision
    return None if is_old and not has_verdict else page


def render_page(
    request: HttpRequest,
    template: str,
    page: SharedPage,
    context: dict[str, Any],
    entries: Iterable[Entry] = (),
) -> HttpResponse:
    """The whole page, or for a poll only its `live` part. It shows these entries' verdicts."""
    asked = {**whole_numbers(request, *sections.CHOICES), "revision": page.revision}
    seconds = page.poll_seconds
    if page.tournament.is_ahead and seconds > MIN_POLL_SECONDS:
        asked["until"] = int(time.time()) + POLLS_PER_ENTRANT_LIST * seconds
        if waiting := next((entry for entry in entries if entry.status == "checking"), None):
            asked["waiting"], seconds = waiting.pk, min(seconds, VERDICT_POLL_SECONDS)
    live = f"tournaments/{template}_live.html"
    context = {
        "tournament": page.tournament,
        "shown": page.shown,
        "content": page.content,
        "poll": f"{request.path}?{urlencode(asked)}",
        "poll_seconds": seconds,
        "live": live,
        **context,
    }
    whole = "tournaments/screen.html" if template == "screen" else "tournaments/live_page.html"
    html = render_to_string(live if is_poll(request) else whole, context, request)
    return HttpResponse(html)


def _make(pk: int, section: str, choices: sections.Choices) -> SharedPage:
    tournament = Tournament.objects.select_related("venue").get(pk=pk)
    shown, tabs = SpectatorView(tournament), sections.tabs(tournament)
    section = section or next(iter(tabs))
    content = None
    if section in tabs or section == "screen":
        context = sections.SECTIONS[section](shown, choices)
        context |= {"tournament": tournament, "shown": shown}
        content = render_to_string(f"tournaments/sections/{section}.html", context)
    size = tournament.size or tournament.entries.count()
    return SharedPage(
        tournament=tournament,
        shown=shown,
        organisers=frozenset(tournament.venue.organisers.values_list("pk", flat=True)),
        poll_seconds=max(MIN_POLL_SECONDS, math.ceil(size / POLLS_PER_SECOND)),
        next_matches={} if section == "screen" else entry_summary.next_matches(shown),
        entries_by_owner=_by_owner(tournament) if tournament.size and section in tabs else None,
        tabs=tabs,
        section=section,
        content=content,
    )


def _by_owner(tournament: Tournament) -> dict[int, list[Entry]]:
    by_id = {entry.pk: entry for entry in tournament.entries.brief()}
    owners = tournament.entries.filter(bot__owners__isnull=False).order_by("pk")
    entries: dict[int, list[Entry]] = {}
    for pk, owner in owners.values_list("pk", "bot__owners"):
        entries.setdefault(owner, []).append(by_id[pk])
    return entries


def _is_being_checked(tournament: int, entry: int) -> bool:
    waiting = Entry.objects.filter(pk=entry, tournament=tournament, check_state=Check.State.WAITING)
    return waiting.exists()


def _number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 16 else None
