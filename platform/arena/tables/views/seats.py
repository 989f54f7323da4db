"""Taking a seat, starting without the missing friends, and leaving."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from arena.common.exceptions import show_errors_on
from arena.tables import access
from arena.tables.forms import JoinForm
from arena.tables.players import get_player
from arena.tables.services import seating
from arena.tables.views.starting import player_required, session_required
from arena.tables.views.table import render_table


@require_POST
@player_required
def join(request: HttpRequest, key: str) -> HttpResponse:
    table = access.get_table_or_404(get_player(request), key)
    form = JoinForm(request.POST)
    if form.is_valid():
        with show_errors_on(form):
            seating.join(get_player(request, create=True), table, **form.cleaned_data)
            return redirect(table)
    table = access.get_table_or_404(get_player(request), key)
    if table.state == table.State.WAITING:
        return render_table(request, table, form)
    for errors in form.errors.values():
        messages.error(request, " ".join(map(str, errors)))
    return redirect(table)


@require_POST
@session_required
def start(request: HttpRequest, key: str) -> HttpResponse:
    player = get_player(request)
    table = access.get_table_or_404(player, key)
    seating.start(player, table)
    return redirect(table)


@require_POST
@session_required
def leave(request: HttpRequest, key: str) -> HttpResponse:
    player = get_player(request)
    seating.leave(player, access.get_table_or_404(player, key))
    messages.success(request, "You have left the table.")
    return redirect("tables:mine")
