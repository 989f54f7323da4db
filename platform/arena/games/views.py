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
from arena.games.signals import find_finished_review
from matches.seating import tables
from spades.match_scoring import MATCH_RULE
from viewer import formatting
from viewer.payload import build_payload

MATCHES_PER_PAGE = 30
BOARDS_PER_PAGE = 25


@require_safe
def match_list(request: HttpRequest) -> HttpResponse:
    matches = access.get_visible_matches(request.user)
    filterset = MatchFilter(request.GET, matches)  # type: ignore[no-untyped-call]
    filtered = filterset.qs if filterset.form.is_valid() else matches.none()
    context = {
        "form": filterset.form,
        "is_filtered": filterset.form.has_changed(),
        "page": paginate(request, filtered, MATCHES_PER_PAGE),
    }
    return render(request, "games/list.html", context)


@require_safe
def match_detail(request: HttpRequest, pk: int) -> HttpResponse:
    match = access.get_match_or_404(request.user, pk)
    if match.is_over and "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    participants, names = list(match.participants.all()), match_report.get_bot_names(match)
    page = paginate(request, match.games.all(), BOARDS_PER_PAGE * len(participants))
    context: dict[str, Any] = {
        "match": match,
        "names": names,
        "title": formatting.format_title(names),
        "outcome": match_report.describe_outcome(match),
        "stats_rows": match_report.build_stats_rows(participants),
        "match_rule": MATCH_RULE,
        "page": page,
        "boards": match_report.build_board_rows(page, names),
        "has_replays": match.is_over and not match.replays_expired,
    }
    if match.is_over:
        context["swings"] = match_report.build_swing_rows(match)
    else:
        context["queue_status"] = get_queue_status(lifecycle.get_jobs(match))
    return render(request, "games/match.html", context)


@require_safe
def game_detail(request: HttpRequest, pk: int, board: int, table: int) -> HttpResponse:
    game = access.get_game_or_404(request.user, pk, board, table)
    owned_positions = access.get_owned_positions(request.user, game.match)
    seat_names = formatting.get_seat_directions(game.match.rules)
    context = _get_game_context(game) | {
        "neighbours": game.match.games.filter(board__range=(board - 1, board + 1)).defer("result"),
        "own_seats": [
            (seat, seat_names[seat])
            for seat, bot in enumerate(game.summary.seating)
            if bot in owned_positions
        ],
        "site_url": get_site_url(request),
    }
    return render(request, "games/game.html", context)


@require_safe
@xframe_options_exempt
@csp_replace({"frame-ancestors": ["*"]})
def game_embed(request: HttpRequest, **game_key: int) -> HttpResponse:
    game = access.get_game_or_404(request.user, **game_key)
    return render(request, "games/embed.html", _get_game_context(game))


def _get_game_context(game: Game) -> dict[str, Any]:
    names = match_report.get_bot_names(game.match)
    context = {
        "match": game.match,
        "title": formatting.format_title(names),
        "replay_error": access.get_replay_error(game),
    }
    return context | match_report.build_game_row(game, names)


@require_safe
@gzip_page
def game_payload(request: HttpRequest, pk: int, board: int, table: int) -> HttpResponse:
    """Return the JSON that the viewer loads. With `?for=`, it leaves out all notes and logs."""
    game = access.get_game_or_404(request.user, pk, board, table)
    purpose = request.GET.get("for")
    owned_positions = set() if purpose else access.get_owned_positions(request.user, game.match)
    try:
        body = (
            _build_preview_payload(game)
            if purpose == "preview"
            else _build_full_payload(game, owned_positions, purpose)
        )
    except UserError as error:
        return JsonResponse({"detail": error.message}, status=error.status)
    response = HttpResponse(body, content_type="application/json")
    patch_cache_control(response, private=True)
    return response


def _build_full_payload(game: Game, owned_positions: set[int], purpose: str | None) -> bytes:
    replay, logs = access.read_replay(game, owned_positions), {}
    with suppress(UserError):  # The game is shown even if its logs are gone.
        logs = access.read_logs(game, owned_positions)
    query = "?for=embed" if purpose else ""
    other_table_urls = {
        table: reverse("games:payload", args=[game.match_id, game.board, table]) + query
        for table in tables(replay.rules)
        if table != game.table
    }
    answers: list[Any] = find_finished_review.send(Game, game=game, replay=replay)
    review = next((answer for _, answer in answers if answer), None)
    return build_payload([replay], logs, other_table_urls, {game.table: review} if review else {})


def _build_preview_payload(game: Game) -> bytes:
    """Return one game without its other tables, for the home page. The latest one is cached."""
    key = (game.match.seed_hash, game.board, game.table)
    cached: dict[tuple[str, int, int], bytes] = cache.get("preview", {})
    if key not in cached or access.get_replay_error(game):
        cached = {key: build_payload([access.read_replay(game, set())])}
        cache.set("preview", cached)
    return cached[key]
