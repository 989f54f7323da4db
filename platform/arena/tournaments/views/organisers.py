"""The organiser's pages."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.accounts.access import get_signed_in_user
from arena.bots.models import Bot
from arena.common.exceptions import UserError, show_errors_on
from arena.common.request_info import get_site_url
from arena.tournaments.forms import BotForm, SeedingForm, SettingsForm
from arena.tournaments.models import Entry
from arena.tournaments.presentation.dashboard import build_dashboard, format_warnings
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.services import creation, entries, start, store
from arena.tournaments.views.shortcuts import organised, sent_along, whole_numbers

form_page = require_http_methods(["GET", "HEAD", "POST"])


@login_required
@form_page
def new(request: HttpRequest) -> HttpResponse:
    form = SettingsForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with show_errors_on(form):
            tournament = creation.create_tournament(get_signed_in_user(request), form.settings())
            messages.success(request, "The tournament is open. Share its link with your entrants.")
            return redirect("tournaments:manage", tournament.slug)
    return render(request, "tournaments/settings.html", {"form": form})


@login_required
@form_page
def settings(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = organised(request, slug)
    form = SettingsForm(request.POST if request.method == "POST" else None, tournament)
    if form.is_valid():
        with show_errors_on(form):
            # On a copy, so that the page does not show a change that was refused.
            creation.change_settings(
                organised(request, slug), get_signed_in_user(request), form.settings()
            )
            messages.success(request, "The settings are saved.")
            return redirect("tournaments:manage", slug)
    context = {"form": form, "tournament": tournament, "warnings": format_warnings(tournament)}
    return render(request, "tournaments/settings.html", context)


@login_required
@form_page
def seeding(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = organised(request, slug)
    entries = tournament.entries.filter(state=Entry.State.ENTERED).listed()
    listed = {"bots": "\n".join(entry.bot.name for entry in entries)}
    form = SeedingForm(request.POST if request.method == "POST" else None, initial=listed)
    if form.is_valid():
        with show_errors_on(form):
            creation.set_manual_seeding(
                tournament, get_signed_in_user(request), form.cleaned_data["bots"]
            )
            messages.success(request, "The seeding is saved.")
            return redirect("tournaments:manage", slug)
    return render(request, "tournaments/seeding.html", {"form": form, "tournament": tournament})


@login_required
@require_safe
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = organised(request, slug)
    context = {"tournament": tournament, "desk": build_dashboard(tournament)}
    if "state" in request.GET:
        response = render(request, "tournaments/manage_live.html", context)
        if request.GET["state"] != tournament.state:
            # The forms outside the live part differ from one state to the next.
            response["HX-Refresh"] = "true"
        return response
    house = Bot.objects.filter(house=True, retired=False).order_by("name")
    context |= {
        "invitation": get_site_url(request) + creation.get_invitation_path(tournament),
        "house_bots": house.exclude(tournament_entries__tournament=tournament),
        "organisers": tournament.venue.organisers.order_by("username"),
    }
    return render(request, "tournaments/manage.html", context)


@login_required
@require_safe
def matches(request: HttpRequest, slug: str) -> HttpResponse:
    """A round as it really stands, held back or not, with a way to play a match again."""
    tournament = organised(request, slug)
    if not tournament.size:
        return redirect("tournaments:manage", slug)
    shown = SpectatorView(tournament, everything=True)
    last = shown.fixtures().values_list("round", flat=True).last() or 1
    round = max(
        1, min(whole_numbers(request, "round").get("round", tournament.progress.round), last)
    )
    context = {
        "tournament": tournament,
        "round": round,
        "rounds": [tournament.progress.title(number) for number in range(1, last + 1)],
        "held": tournament.holds_back(round),
        "pairings": shown.round(round),
        "fixed": store.relied_on(tournament, round),
    }
    return render(request, "tournaments/manage_matches.html", context)


@login_required
@require_POST
def act(request: HttpRequest, slug: str, act: str) -> HttpResponse:
    tournament, user, sent = (
        organised(request, slug),
        get_signed_in_user(request),
        sent_along(request),
    )

    def add_house_bot() -> None:
        form = BotForm(request.POST, Bot.objects.filter(house=True))
        if not form.is_valid():
            raise UserError("There is no such house bot.")
        entries.enter_bot(tournament, user, form.cleaned_data["bot"])

    acts = {
        "start": lambda: start.request_start(tournament, user),
        "pause": lambda: start.pause_tournament(tournament, user),
        "resume": lambda: start.resume_tournament(tournament, user),
        "cancel": lambda: start.cancel_tournament(tournament, user, sent["reason"]),
        "reveal": lambda: start.reveal_next_round(tournament, user, sent["round"]),
        "reveal-all": lambda: creation.change_settings(tournament, user, {"hold_back": False}),
        "retry": lambda: start.retry(tournament, user),
        "play-again": lambda: start.play_match_again(tournament, user, sent["key"], sent["reason"]),
        "renew-invitation": lambda: creation.renew_invitation(tournament, user),
        "add-organiser": lambda: creation.add_organiser(tournament, user, sent["username"]),
        "remove-organiser": lambda: creation.remove_organiser(tournament, user, sent["username"]),
        "add-house-bot": add_house_bot,
    }
    if act not in acts:
        raise Http404("That cannot be done to a tournament.")
    acts[act]()
    if "screen" in request.POST:
        return redirect("tournaments:screen", slug)
    if not tournament.is_organised_by(user):
        return redirect("tournaments:list")
    return redirect("tournaments:manage", slug)
