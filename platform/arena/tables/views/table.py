"""A table's page: the waiting room, and then the game."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRedirect

from arena.common.request_info import get_site_url
from arena.tables import access
from arena.tables.forms import JoinForm
from arena.tables.models import Table
from arena.tables.players import get_player
from arena.tables.presentation.state import build_state
from arena.tables.views.finished import list_own_faults
from arena.tables.views.game_rows import get_leave_question
from arena.tables.views.starting import must_sign_in
from viewer.cards import build_sprite, card_name
from viewer.export import STYLE_SHEETS


@require_safe
@never_cache
def table_detail(request: HttpRequest, key: str) -> HttpResponse:
    return render_table(request, access.get_table_or_404(get_player(request), key), JoinForm())


def render_table(request: HttpRequest, table: Table, form: JoinForm) -> HttpResponse:
    player = get_player(request)
    state = build_state(table, player)
    if table.state == Table.State.WAITING:
        context = _get_waiting_context(request, table, state) | {"form": form}
        return render(request, "tables/waiting.html", context)
    if state["view"] is None:
        return render(request, "tables/closed.html")
    # The script reads the token from its cookie.
    get_token(request)
    context = {
        "table": table,
        "state": state,
        "config": {
            "api_url": reverse("api:table", args=[table.key]),
            "result_url": reverse("tables:result", args=[table.key]),
            "rules_url": reverse("pages:rules"),
            "card_names": {card: card_name(card) for card in table.rules.deck},
        },
        "sprite": mark_safe(build_sprite()),
        "style_sheets": [*STYLE_SHEETS, "tables/table.css"],
        "leave_question": get_leave_question(table),
        "faults": list_own_faults(table, player),
    }
    return render(request, "tables/table.html", context)


@require_safe
@never_cache
def waiting_room(request: HttpRequest, key: str) -> HttpResponse:
    """Answer the waiting room's poll: with nothing, with the new seats, or by opening the game."""
    player = get_player(request)
    table = access.get_table_or_404(player, key)
    if table.state != Table.State.WAITING:
        return HttpResponseClientRedirect(table.get_absolute_url())
    if request.GET.get("version") == str(table.version):
        return HttpResponse(status=204)
    context = _get_waiting_context(request, table, build_state(table, player))
    return render(request, "tables/includes/waiting_seats.html", context)


def _get_waiting_context(
    request: HttpRequest, table: Table, state: dict[str, Any]
) -> dict[str, Any]:
    seats = []
    for number, seat in enumerate(state["seats"]):
        partner = table.rules.partner_of(number)
        partner_direction = None if partner is None else state["places"][partner]
        place = {"number": number, "direction": state["places"][number]}
        seats.append(seat | place | {"partner": partner_direction})
    return {
        "table": table,
        "state": state,
        "seats": seats,
        "must_sign_in": must_sign_in(request),
        "invitation_url": get_site_url(request) + table.get_absolute_url(),
    }
