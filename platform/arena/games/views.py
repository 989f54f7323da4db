"""The pages of matches and games."""

from contextlib import suppress
from typing import Any

from csp.decorators import csp_replace
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from arena.bots.queue_status import get_queue_status
from arena.common.exceptions import UserError
from arena.common.pagination import paginate
from arena.common.request_info import get_site_url
from arena.games import access, lifecycle, match_report
from arena.games.filters import MatchFilter
from arena.games.models import Game
from matches.seating import tables
from spades.match_scoring import MATCH_RULE
from viewer import formatting
from viewer.payload import build_payload

MATCHES_ON_A_PAGE = 30
BOARDS_ON_A_PAGE = 25


@require_safe
def match_list(request: HttpRequest) -> HttpResponse:
    matches = access.get_visible_matches(request.user)
    asked = MatchFilter(request.GET, matches)  # type: ignore[no-untyped-call]
    found = asked.qs if asked.form.is_valid() else matches.none()
    context = {
        "form": asked.form,
        "filtered": asked.form.has_changed(),
        "page": paginate(request, found, MATCHES_ON_A_PAGE),
    }
    return render(request, "games/list.html", context)


@require_safe
def match_page(request: HttpRequest, pk: int) -> HttpResponse:
    match = access.get_match_or_404(request.user, pk)
    if match.is_over and "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    parts, called = list(match.participants.all()), match_report.get_bot_names(match)
    page = paginate(request, match.games.all(), BOARDS_ON_A_PAGE * len(parts))
    context: dict[str, Any] = {
        "match": match,
        "names": called,
        "title": formatting.format_title(called),
        "outcome": match_report.describe_outcome(match),
        "figures": match_report.build_stats_rows(parts),
        "match_rule": MATCH_RULE,
        "page": page,
        "boards": match_report.build_board_rows(page, called),
        "watchable": match.is_over and not match.replays_expired,
    }
    if match.is_over:
        context["swings"] = match_report.build_swing_rows(match)
    else:
        context["queue_status"] = get_queue_status(lifecycle.get_jobs(match))
    return render(request, "games/match.html", context)


@require_safe
def game_page(request: HttpRequest, pk: int, board: int, table: int) -> HttpResponse:
    game = access.get_game_or_404(request.user, pk, board, table)
    own = access.get_owned_positions(request.user, game.match)
    places = formatting.get_seat_directions(game.match.rules)
    context = _game_context(game) | {
        "neighbours": game.match.games.filter(board__range=(board - 1, board + 1)).defer("result"),
        "own_seats": [
            (seat, places[seat]) for seat, bot in enumerate(game.summary.seating) if bot in own
        ],
        "site_address": get_site_url(request),
    }
    return render(request, "games/game.html", context)


@require_safe
@xframe_options_exempt
@csp_replace({"frame-ancestors": ["*"]})
def embed_page(request: HttpRequest, **where: int) -> HttpResponse:
    game = access.get_game_or_404(request.user, **where)
    return render(request, "games/embed.html", _game_context(game))


def _game_context(game: Game) -> dict[str, Any]:
    called = match_report.get_bot_names(game.match)
    context = {
        "match": game.match,
        "title": formatting.format_title(called),
        "obstacle": access.get_replay_error(game),
    }
    return context | match_report.build_game_row(game, called)


@require_safe
@gzip_page
def game_story(request: HttpRequest, pk: int, board: int, table: int) -> HttpResponse:
    """What the viewer loads. With `?for=embed` it holds nothing that is the reader's own."""
    game = access.get_game_or_404(request.user, pk, board, table)
    purpose = request.GET.get("for")
    own = set() if purpose else access.get_owned_positions(request.user, game.match)
    try:
        body = _preview(game) if purpose == "preview" else _full(game, own, purpose)
    except UserError as refusal:
        return JsonResponse({"detail": refusal.message}, status=refusal.status)
    response = HttpResponse(body, content_type="application/json")
    patch_cache_control(response, private=True)
    return response


def _full(game: Game, own: set[int], purpose: str | None) -> bytes:
    replay, logs = access.read_replay(game, own), {}
    with suppress(UserError):  # The game is shown even if its logs are gone.
        logs = access.read_logs(game, own)
    query = "?for=embed" if purpose else ""
    elsewhere = {
        table: reverse("games:story", args=[game.match_id, game.board, table]) + query
        for table in tables(replay.rules)
        if table != game.table
    }
    return build_payload([replay], logs, elsewhere)


def _preview(game: Game) -> bytes:
    """The game alone. The home page's visitors all ask for the same, so the last is kept."""
    wanted = (game.match.seed_hash, game.board, game.table)
    kept: dict[tuple[str, int, int], bytes] = cache.get("preview", {})
    if wanted not in kept or access.get_replay_error(game):
        kept = {wanted: build_payload([access.read_replay(game, set())])}
        cache.set("preview", kept)
    return kept[wanted]
