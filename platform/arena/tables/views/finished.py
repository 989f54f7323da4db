"""What there is after a game: its result, its replay, and the list of one's games."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from arena.common.exceptions import UserError
from arena.common.pagination import paginate
from arena.tables import access
from arena.tables.models import Table
from arena.tables.players import Player, get_player
from arena.tables.presentation.state import build_state
from arena.tables.views import game_rows
from viewer import formatting
from viewer.payload import build_payload

GAMES_PER_PAGE = 30


@require_safe
@never_cache
def my_games(request: HttpRequest) -> HttpResponse:
    player = get_player(request)
    tables = access.get_own_tables(player).exclude(state__in=Table.UNFINISHED_STATES)
    tables = tables.exclude(state=Table.State.ABANDONED, deal_index__isnull=False)
    page = paginate(request, tables, GAMES_PER_PAGE)
    context = {
        "page": page,
        "unfinished": [] if page.has_previous else game_rows.build_unfinished_rows(player),
        "finished": [game_rows.build_row(table, player) for table in page],
    }
    return render(request, "tables/mine.html", context)


@require_safe
@never_cache
def result(request: HttpRequest, key: str) -> HttpResponse:
    """Return the part of the final panel that has forms, and a deal's comparison."""
    player = get_player(request)
    table = access.get_table_or_404(player, key)
    state = build_state(table, player)
    comparison = state["comparison"]
    lines = [comparison["you"], comparison["original"]] if comparison else []
    context = {
        "table": table,
        "state": state,
        "lines": [line for line in lines if line],
        "review_url": game_rows.get_review_url(table, state["seat"]),
        "next_mistake_url": _get_next_mistake_url(table),
    }
    return render(request, "tables/result.html", context)


def _get_next_mistake_url(table: Table) -> str | None:
    if not (table.deal and table.deal.get("next_mistake")):
        return None
    key, (round, index) = table.deal["source"], table.deal["next_mistake"]
    if "id" in key:
        url = reverse("tables:table_try", args=[key["id"]])
    else:
        url = reverse("tables:match_try", args=[key["match"], key["board"], key["table"]])
    return f"{url}?round={round}&index={index}"


@require_safe
def replay(request: HttpRequest, key: str) -> HttpResponse:
    player = get_player(request)
    table = access.get_table_or_404(player, key)
    if table.state != Table.State.FINISHED:
        return redirect(table)
    game = access.read_replay(table, player)
    directions = formatting.get_seat_directions(game.rules)
    context = {
        "table": table,
        "title": formatting.format_title(formatting.get_side_names(game)),
        "faults": list_own_faults(table, player),
        "deal_url": reverse("tables:table_deal", args=[key]),
        "try_url": reverse("tables:table_try", args=[key]),
        "rounds": range(1, len(game.rounds) + 1),
        "seats": zip(directions, formatting.get_seat_names(game), strict=True),
    }
    return render(request, "tables/replay.html", context)


@require_safe
@gzip_page
@cache_control(private=True)
def replay_payload(request: HttpRequest, key: str) -> HttpResponse:
    """Return the JSON that the viewer loads."""
    player = get_player(request)
    table = access.get_table_or_404(player, key)
    try:
        body = build_payload([access.read_replay(table, player)], access.read_logs(table, player))
    except UserError as error:
        return JsonResponse({"detail": error.message}, status=error.status)
    return HttpResponse(body, content_type="application/json")


def list_own_faults(table: Table, player: Player) -> list[dict[str, str]]:
    """Return the faults that the player's own bots made at a table that is over."""
    faults = access.read_faults(table, player)
    if not faults:
        return []
    logs = access.read_logs(table, player)
    directions = formatting.get_seat_directions(table.rules)
    return [
        {
            "name": seat.name,
            "direction": directions[seat.number],
            "message": faults[seat.number],
            "log": logs.get(seat.number, ""),
        }
        for seat in table.seats.all()
        if seat.number in faults
    ]
