"""The ways to start a game: one click, the form, a rematch, and a deal from a replay."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_http_methods, require_POST

from arena.bots.access import get_bot_or_404, get_owned_bot
from arena.common.exceptions import UserError, show_errors_on
from arena.games.access import get_game_or_404
from arena.games.models import Game
from arena.tables import access
from arena.tables.forms import DealForm, NewTableForm
from arena.tables.models import Table
from arena.tables.players import get_player
from arena.tables.services import creation, deals, opponents, tries
from arena.tables.views.game_rows import build_unfinished_rows
from matches.house_bots import EXPERT_BOT
from spades import Rules
from viewer.cards import card_svg

View = Callable[..., HttpResponse]

FAN = mark_safe("".join(map(card_svg, ["QS", "KH", "AS"])))


def must_sign_in(request: HttpRequest) -> bool:
    return not (request.user.is_authenticated or settings.SPAR_TABLE_GUESTS)


def player_required(view: View) -> View:
    """Where guests may not play, send them to sign in, and then to the page for a new game."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if must_sign_in(request):
            messages.info(request, "Sign in to play on this arena.")
            return redirect_to_login(reverse("tables:new"))
        return view(request, **arguments)

    return wrapper


def session_required(view: View) -> View:
    """Ask someone whose session has expired to sign in, since their seat belongs to an account."""

    @wraps(view)
    def wrapper(request: HttpRequest, key: str) -> HttpResponse:
        player = get_player(request)
        if not (player.user or player.guest):
            return redirect_to_login(reverse("tables:detail", args=[key]))
        return view(request, key=key)

    return wrapper


@require_http_methods(["GET", "HEAD", "POST"])
@player_required
def new_table(request: HttpRequest) -> HttpResponse:
    try:
        _, west, north, east = opponents.get_default_seats(Rules())
    except UserError as error:  # Friends can play even if no house bot works.
        messages.warning(request, error.message)
        west = north = east = opponents.OPEN
    form = NewTableForm(
        request.POST if request.method == "POST" else None,
        initial={"west": west, "north": north, "east": east},
        bot_choices=opponents.get_seat_choices(request.user),
    )
    if form.is_valid():
        with show_errors_on(form):
            player = get_player(request, create=True)
            rules, name = form.cleaned_data["rules"], form.cleaned_data["name"]
            return redirect(creation.create_table(player, rules, form.get_seats(), name))
    context = {
        "form": form,
        "seat_fields": [form["west"], form["north"], form["east"]],
        "unfinished": build_unfinished_rows(get_player(request)),
        "fan": FAN,
        "has_expert": north == EXPERT_BOT,
    }
    return render(request, "tables/new.html", context)


@require_POST
@player_required
def play_now(request: HttpRequest) -> HttpResponse:
    """Start a classic game against house bots, or one against `opponent` under its own rules."""
    name = request.POST.get("opponent") or None
    rules = Rules.named(get_bot_or_404(name).rule_set) if name else Rules()
    seats = opponents.get_default_seats(rules, name)
    return redirect(creation.create_table(get_player(request, create=True), rules, seats))


@require_POST
@session_required
@player_required
def play_again(request: HttpRequest, key: str) -> HttpResponse:
    """Play the same deal or position again if the table was for one, and otherwise a new game."""
    player = get_player(request)
    table = access.get_table_or_404(player, key)
    if table.deal and table.deal_round:
        source = deals.find_source(player, table.deal["source"])
        if table.deal_index is not None:
            return redirect(tries.start_try(player, source, table.deal_round, table.deal_index))
        return redirect(deals.play_deal(player, source, table.deal_round, table.host_seat))
    return redirect(creation.play_again(player, table))


@require_POST
@player_required
def play_match_deal(request: HttpRequest, pk: int, board: int, table: int) -> HttpResponse:
    return _play_deal(request, get_game_or_404(request.user, pk, board, table))


@require_POST
@player_required
def play_table_deal(request: HttpRequest, key: str) -> HttpResponse:
    return _play_deal(request, access.get_table_or_404(get_player(request), key))


def _play_deal(request: HttpRequest, source: Game | Table) -> HttpResponse:
    form = DealForm(request.POST)
    if not form.is_valid():
        raise UserError("Choose a round and a seat.")
    return redirect(deals.play_deal(get_player(request, create=True), source, **form.cleaned_data))


@require_POST
@session_required
@player_required
def play_next_deal(request: HttpRequest, key: str) -> HttpResponse:
    player = get_player(request)
    return redirect(deals.play_next_deal(player, access.get_table_or_404(player, key)))


@require_POST
@login_required
def allow_tables(request: HttpRequest, name: str) -> HttpResponse:
    """Let an owner choose whether other people may play against their bot."""
    bot = get_owned_bot(request, name)
    is_allowed = request.POST.get("allowed") == "true"
    opponents.set_opted_out(bot, not is_allowed)
    who = "Everyone" if is_allowed else "Only its owners"
    messages.success(request, f"{who} can now play against {bot.name}.")
    return redirect("bots:settings", bot.name)
