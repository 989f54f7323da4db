"""The organiser's pages."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.accounts.access import signed_in
from arena.bots.models import Bot
from arena.common.addresses import site_address
from arena.common.refusals import Refusal, shown_on
from arena.tournaments import directing, entering, ledger, organising
from arena.tournaments.desk import desk, format_warnings
from arena.tournaments.forms import BotForm, SeedingForm, SettingsForm
from arena.tournaments.models import Entry
from arena.tournaments.shown import Shown
from arena.tournaments.views.finding import organised, sent_along, whole_numbers

form_page = require_http_methods(["GET", "HEAD", "POST"])


@login_required
@form_page
def new(request: HttpRequest) -> HttpResponse:
    form = SettingsForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with shown_on(form):
            tournament = organising.create(signed_in(request), form.settings())
            messages.success(request, "The tournament is open. Share its link with your entrants.")
            return redirect("tournaments:manage", tournament.slug)
    return render(request, "tournaments/settings.html", {"form": form})


@login_required
@form_page
def settings(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = organised(request, slug)
    form = SettingsForm(request.POST if request.method == "POST" else None, tournament)
    if form.is_valid():
        with shown_on(form):
            # On a copy, so that the page does not show a change that was refused.
            organising.change(organised(request, slug), signed_in(request), form.settings())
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
        with shown_on(form):
            organising.seed_by_hand(tournament, signed_in(request), form.cleaned_data["bots"])
            messages.success(request, "The seeding is saved.")
            return redirect("tournaments:manage", slug)
    return render(request, "tournaments/seeding.html", {"form": form, "tournament": tournament})


@login_required
@require_safe
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = organised(request, slug)
    context = {"tournament": tournament, "desk": desk(tournament)}
    if "state" in request.GET:
        response = render(request, "tournaments/manage_live.html", context)
        if request.GET["state"] != tournament.state:
            # The forms outside the live part differ from one state to the next.
            response["HX-Refresh"] = "true"
        return response
    house = Bot.objects.filter(house=True, retired=False).order_by("name")
    context |= {
        "invitation": site_address(request) + organising.invitation_path(tournament),
        "house_bots": house.exclude(tournament_entries__tournament=tournament),
        "organisers": tournament.venue.hosts.order_by("username"),
    }
    return render(request, "tournaments/manage.html", context)


@login_required
@require_safe
def matches(request: HttpRequest, slug: str) -> HttpResponse:
    """A round as it really stands, held back or not, with a way to play a match again."""
    tournament = organised(request, slug)
    if not tournament.size:
        return redirect("tournaments:manage", slug)
    shown = Shown(tournament, everything=True)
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
        "fixed": ledger.relied_on(tournament, round),
    }
    return render(request, "tournaments/manage_matches.html", context)


@login_required
@require_POST
def act(request: HttpRequest, slug: str, act: str) -> HttpResponse:
    tournament, user, sent = organised(request, slug), signed_in(request), sent_along(request)

    def add_house_bot() -> None:
        form = BotForm(request.POST, Bot.objects.filter(house=True))
        if not form.is_valid():
            raise Refusal("There is no such house bot.")
        entering.enter(tournament, user, form.cleaned_data["bot"])

    acts = {
        "start": lambda: directing.start(tournament, user),
        "pause": lambda: directing.pause(tournament, user),
        "resume": lambda: directing.resume(tournament, user),
        "cancel": lambda: directing.cancel(tournament, user, sent["reason"]),
        "reveal": lambda: directing.reveal(tournament, user, sent["round"]),
        "reveal-all": lambda: organising.change(tournament, user, {"hold_back": False}),
        "retry": lambda: directing.retry(tournament, user),
        "play-again": lambda: directing.play_again(tournament, user, sent["key"], sent["reason"]),
        "renew-invitation": lambda: organising.renew_invitation(tournament, user),
        "add-organiser": lambda: organising.add_organiser(tournament, user, sent["username"]),
        "remove-organiser": lambda: organising.remove_organiser(tournament, user, sent["username"]),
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
