"""The spectators' pages."""

from typing import Any

from django.db.models import Count, OuterRef, Q, Subquery
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from arena.common.csv_export import csv_response
from arena.common.pagination import paginate
from arena.common.request_info import get_site_url
from arena.tournaments.models import Entry, Tournament, TournamentState
from arena.tournaments.presentation import entry_summary, sections
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.services import entries
from arena.tournaments.views.polling import render_page, shared_page
from arena.tournaments.views.shortcuts import watched

PAST = Q(state__in=[TournamentState.FINISHED, TournamentState.CANCELLED])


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


@require_safe
@gzip_page
def detail(request: HttpRequest, slug: str, section: str = "") -> HttpResponse:
    if section and section not in sections.SECTIONS:
        raise Http404("A tournament has no such page.")
    page = shared_page(request, slug, section)
    if page is None:
        return HttpResponse(status=204)
    tournament, user = page.tournament, request.user
    if page.content is None:
        return redirect(tournament)
    mine = page.entries_of(request)
    may_enter = tournament.takes_entries and tournament.open_entry
    if user.is_authenticated:
        has_room = len(mine) < tournament.entries_per_person
        may_enter = has_room and not entries.obstacle(tournament, user)
    context: dict[str, Any] = {
        "tabs": page.tabs,
        "section": page.section,
        "outlooks": [entry_summary.outlook(page.shown, entry, page.next_matches) for entry in mine],
        "may_enter": may_enter,
        "is_organiser": page.is_organiser(request),
    }
    return render_page(request, "detail", page, context, mine)


@require_safe
def screen(request: HttpRequest, slug: str) -> HttpResponse:
    page = shared_page(request, slug, "screen")
    if page is None:
        return HttpResponse(status=204)
    is_organiser = page.is_organiser(request)
    context = {
        "address": get_site_url(request) + page.tournament.get_absolute_url(),
        "is_organiser": is_organiser,
        # The organiser's is the one on the projector, where a revealed round must show at once.
        "poll_seconds": 1 if is_organiser else page.poll_seconds // 2,
    }
    return render_page(request, "screen", page, context)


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
        for e, s in ((line.entrant, line.standing) for line in SpectatorView(tournament).standings)
    ]
    # A teacher's list must have everyone, also those who never played.
    for entry in tournament.entries.filter(seed=None).listed():
        known = [None, entry.bot.name, None, entry.user and entry.user.username, None, entry.state]
        rows.append([*known, *[None] * (len(header) - len(known))])
    return csv_response(f"{tournament.slug}-standings.csv", header, rows)
