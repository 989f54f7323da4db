"""The spectators' pages: the list, a tournament, its full-screen view and its standings as CSV."""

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
from arena.tournaments.presentation import scores, sections
from arena.tournaments.presentation.entry_summary import summarise_entry
from arena.tournaments.presentation.spectator_view import SpectatorView, StandingsRow
from arena.tournaments.services.entries import get_blocked_reason, has_room_for_entry
from arena.tournaments.views.polling import get_shared_page, render_live_page
from arena.tournaments.views.shortcuts import get_visible_tournament

CSV_HEADER = ["Rank", "Bot", "Version", "Entered by", "Seed", "State"]


@require_safe
def tournament_list(request: HttpRequest) -> HttpResponse:
    entries = Entry.objects.filter(tournament=OuterRef("pk"))
    entered = entries.filter(state=Entry.State.ENTERED).values("tournament")
    tournaments = (
        Tournament.objects.visible_to(request.user)
        .select_related("venue")
        .defer("snapshot", "description")
        .annotate(
            entry_count=Subquery(entered.annotate(count=Count("pk")).values("count")),
            winner=Subquery(entries.filter(rank=1).values("bot__name")[:1]),
        )
        .alias(is_over=Q(state__in=[TournamentState.FINISHED, TournamentState.CANCELLED]))
        .order_by("is_over", "-pk")
    )
    return render(request, "tournaments/list.html", {"page": paginate(request, tournaments, 30)})


@require_safe
@gzip_page
def tournament_detail(request: HttpRequest, slug: str, section: str = "") -> HttpResponse:
    if section and section not in sections.CONTEXT_BUILDERS:
        raise Http404("A tournament has no such page.")
    page = get_shared_page(request, slug, section)
    if page is None:
        return HttpResponse(status=204)
    tournament, user = page.tournament, request.user
    if page.content is None:
        return redirect(tournament)
    own_entries = page.get_own_entries(request)
    may_enter = tournament.is_open_for_entries and tournament.open_entry
    if user.is_authenticated:
        has_room = has_room_for_entry(tournament, own_entries)
        may_enter = has_room and not get_blocked_reason(tournament, user)
    context: dict[str, Any] = {
        "tabs": page.tabs,
        "section": page.section,
        "summaries": [summarise_entry(page.view, each, page.next_matches) for each in own_entries],
        "may_enter": may_enter,
        "is_organiser": page.is_organiser(request),
    }
    return render_live_page(request, "detail", page, context, own_entries)


@require_safe
def full_screen(request: HttpRequest, slug: str) -> HttpResponse:
    page = get_shared_page(request, slug, "screen")
    if page is None:
        return HttpResponse(status=204)
    is_organiser = page.is_organiser(request)
    context = {
        "tournament_url": get_site_url(request) + page.tournament.get_absolute_url(),
        "is_organiser": is_organiser,
        # The organiser's screen is the one on the projector, where a reveal must show at once.
        "poll_seconds": 1 if is_organiser else page.poll_seconds // 2,
    }
    return render_live_page(request, "screen", page, context)


@require_safe
def standings_csv(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    tournament = get_visible_tournament(request, slug)
    header = CSV_HEADER + scores.get_score_header(tournament)
    rows = [_get_csv_row(row) for row in SpectatorView(tournament).standings]
    # A teacher needs everyone in the list, including those whose bots never played.
    for entry in tournament.entries.filter(seed=None).for_list():
        known = [None, entry.bot.name, None, entry.user and entry.user.username, None, entry.state]
        rows.append([*known, *[None] * (len(header) - len(known))])
    return csv_response(f"{tournament.slug}-standings.csv", header, rows)


def _get_csv_row(row: StandingsRow) -> list[object]:
    entrant, standing = row.entrant, row.standing
    rank = None if row.card and not row.card.total else standing.rank
    return [
        *(rank, entrant.name, entrant.version, entrant.owner, entrant.seed, entrant.state),
        *scores.get_score_cells(standing, row.card, entrant.deal_set),
    ]
