"""The URLs behind "Try it yourself". A GET only shows the position, so its link can be shared."""

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from arena.common.exceptions import UserError
from arena.games.access import get_game_or_404
from arena.games.models import Game
from arena.tables import access
from arena.tables.forms import PositionForm
from arena.tables.models import Table
from arena.tables.players import get_player
from arena.tables.presentation.tries import describe_stage
from arena.tables.services import tries
from arena.tables.views.starting import must_sign_in
from viewer import formatting
from viewer.cards import card_name, card_svg


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def try_match_position(request: HttpRequest, pk: int, board: int, table: int) -> HttpResponse:
    return _try_position(request, get_game_or_404(request.user, pk, board, table))


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def try_table_position(request: HttpRequest, key: str) -> HttpResponse:
    return _try_position(request, access.get_table_or_404(get_player(request), key))


def _try_position(request: HttpRequest, source: Game | Table) -> HttpResponse:
    form = PositionForm(request.GET)
    if not form.is_valid():
        raise UserError('This link has no position. Press "Try it yourself" in the replay.')
    if must_sign_in(request):
        messages.info(request, "Sign in to play on this arena.")
        return redirect_to_login(request.get_full_path())
    if request.method == "POST":
        player = get_player(request, create=True)
        return redirect(tries.start_try(player, source, **form.cleaned_data))
    position = tries.find_position(get_player(request), source, **form.cleaned_data)
    round, replay = position.game.round, position.source.replay
    hand = round.view(position.seat)["hand"]
    context = {
        "position": position,
        "title": formatting.format_title(formatting.get_side_names(replay)),
        "stage": describe_stage(round),
        "direction": formatting.get_seat_directions(replay.rules)[position.seat],
        "cards": mark_safe("".join(f"<span>{card_svg(card)}</span>" for card in hand)),
        "card_names": ", ".join(map(card_name, hand)),
    }
    return render(request, "tables/try.html", context)
