"""The spectators' pages. Each polls its own address, and says which revision it has."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import Count, OuterRef, Q, Subquery
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from arena.common.addresses import site_address
from arena.common.paging import paginate
from arena.common.spreadsheets import csv_response
from arena.tournaments import entering, paths, sections
from arena.tournaments.caching import once_a_revision
from arena.tournaments.models import Entry, State, Tournament
from arena.tournaments.shown import Shown
from arena.tournaments.views.finding import is_admitted, watched, whole_numbers

# A large tournament has news all the time, and more to send, so its pages ask less often.
LARGE, POLL_SECONDS, LARGE_POLL_SECONDS = 32, 2, 5
PAST = Q(state__in=[State.FINISHED, State.CANCELLED])


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    entries = Entry.objects.filter(tournament=OuterRef("pk"))
    entered = entries.filter(state=Entry.State.ENTERED).values("tournament")
    tournaments = (
        Tournament.objects.visible_to(request.user)
        .select_related("venue")
        .defer("snapshot", "description")
        .annotate(
            entered=Subquery(entered.annotate(count=Count("pk")).values("count")),
            winner=Subquery(entries.filter(rank=1).values("bot__name")[:1]),
        )
        .alias(past=PAST)
        .order_by("past", "-pk")
    )
    return render(request, "tournaments/list.html", {"page": paginate(request, tournaments, 30)})


def is_up_to_date(request: HttpRequest, slug: str) -> bool:
    """Answers a poll with one small query, and for a public tournament not even a session."""
    if "revision" not in request.GET:
        return False
    row = Tournament.objects.filter(slug=slug).values_list("revision", "venue__public").first()
    if row is None or str(row[0]) != request.GET["revision"]:
        return False
    return row[1] or is_admitted(request, slug)


def render_live(
    request: HttpRequest, template: str, tournament: Tournament, context: dict[str, Any]
) -> HttpResponse:
    """The whole page, or for a poll only its `live` part."""
    asked = {**whole_numbers(request, *sections.CHOICES), "revision": tournament.revision}
    context |= {
        "tournament": tournament,
        "poll": f"{request.path}?{urlencode(asked)}",
        "poll_seconds": LARGE_POLL_SECONDS if tournament.size > LARGE else POLL_SECONDS,
        "live": f"tournaments/{template}_live.html",
        "is_organiser": tournament.is_organised_by(request.user),
    }
    page = "screen.html" if template == "screen" else "page.html"
    name = context["live"] if "revision" in request.GET else f"tournaments/{page}"
    return render(request, name, context)


@require_safe
@gzip_page
def detail(request: HttpRequest, slug: str, section: str = "") -> HttpResponse:
    if is_up_to_date(request, slug):
        return HttpResponse(status=204)
    tournament = watched(request, slug)
    tabs = sections.tabs(tournament)
    if section and section not in sections.SECTIONS:
        raise Http404("A tournament has no such page.")
    if section and section not in tabs:
        return redirect(tournament)
    section = section or next(iter(tabs))
    shown = Shown(tournament)
    context = {
        "tabs": tabs,
        "section": section,
        "shown": shown,
        "content": _drawn(request, shown, section),
        **_personal(request, shown),
    }
    return render_live(request, "detail", tournament, context)


@require_safe
def screen(request: HttpRequest, slug: str) -> HttpResponse:
    if is_up_to_date(request, slug):
        return HttpResponse(status=204)
    tournament = watched(request, slug)
    shown = Shown(tournament)
    context = {
        "shown": shown,
        "content": _drawn(request, shown, "screen"),
        "address": site_address(request) + tournament.get_absolute_url(),
    }
    return render_live(request, "screen", tournament, context)


def _drawn(request: HttpRequest, shown: Shown, section: str) -> str:
    choices = whole_numbers(request, *sections.CHOICES)

    def draw() -> str:
        context = sections.SECTIONS[section](shown, choices)
        context |= {"tournament": shown.tournament, "shown": shown}
        return render_to_string(f"tournaments/sections/{section}.html", context)

    return once_a_revision(shown.tournament, f"{section}?{urlencode(choices)}", draw)


def _personal(request: HttpRequest, shown: Shown) -> dict[str, Any]:
    tournament, user = shown.tournament, request.user
    if not user.is_authenticated:
        return {"may_enter": tournament.takes_entries and tournament.open_entry}
    mine = list(tournament.entries.filter(bot__owners=user).listed())
    room = len(mine) < tournament.entries_per_person
    return {
        "outlooks": [paths.outlook(shown, entry) for entry in mine],
        "may_enter": room and not entering.obstacle(tournament, user),
    }


@require_safe
def standings_csv(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    tournament = watched(request, slug)
    header = ["Rank", "Bot", "Version", "Entered by", "Seed", "State", "Points", "Tie-break"]
    header += ["Won", "Drawn", "Lost", "Byes", "Games", "Games won", "Margin", "Faults"]
    rows: list[list[object]] = [
        [
            *(s.rank, e.name, e.version, e.owner, e.seed, e.state),
            *(int(points) if points % 1 == 0 else points for points in (s.points, s.tie_break)),
            *(s.won, s.drawn, s.lost, s.byes, s.games, s.games_won, round(s.margin), s.faults),
        ]
        for e, s in ((line.entrant, line.standing) for line in Shown(tournament).standings)
    ]
    # A teacher's list must have everyone, also those who never played.
    for entry in tournament.entries.filter(seed=None).listed():
        known = [None, entry.bot.name, None, entry.user and entry.user.username, None, entry.state]
        rows.append([*known, *[None] * (len(header) - len(known))])
    return csv_response(f"{tournament.slug}-standings.csv", header, rows)
