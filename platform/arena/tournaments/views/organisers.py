"""The organisers' pages: creating a tournament, changing its settings, and managing it."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.accounts.access import get_signed_in_user
from arena.bots.models import Bot
from arena.common.exceptions import UserError, show_errors_on
from arena.common.request_info import get_site_url
from arena.common.stale_forms import require_fresh
from arena.tournaments.forms import BotChoiceForm, SeedingForm, SettingsForm
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.presentation.dashboard import build_dashboard, get_format_warnings
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.services import creation, deletion, opponents, store
from arena.tournaments.services.cancellation import cancel_tournament
from arena.tournaments.services.entries import enter_bot
from arena.tournaments.services.invitations import get_invitation_path, renew_invitation
from arena.tournaments.services.jobs import retry_failed_jobs
from arena.tournaments.services.organisers import add_organiser, remove_organiser
from arena.tournaments.services.pause import pause_tournament, resume_tournament
from arena.tournaments.services.play_again import play_match_again
from arena.tournaments.services.reveal import reveal_next_round
from arena.tournaments.services.seeding import set_manual_seeding
from arena.tournaments.services.settings import change_settings, get_settings
from arena.tournaments.services.start import request_start
from arena.tournaments.views.shortcuts import (
    get_action_data,
    get_managed_tournament,
    get_query_numbers,
)
from spades.wording import pluralise

require_get_or_post = require_http_methods(["GET", "HEAD", "POST"])


@login_required
@require_get_or_post
def create_tournament(request: HttpRequest, slug: str = "") -> HttpResponse:
    """Create a tournament. With a slug, the form begins with that tournament's settings."""
    user = get_signed_in_user(request)
    original = get_managed_tournament(request, slug) if slug else None
    form = SettingsForm(request.POST if request.method == "POST" else None, user, original=original)
    if form.is_valid():
        with show_errors_on(form):
            if original:
                tournament = creation.clone_tournament(original, user, form.get_settings())
            else:
                tournament = creation.create_tournament(user, form.get_settings())
            messages.success(
                request, "The tournament is open. Send the invitation link to your entrants."
            )
            return redirect("tournaments:manage", tournament.slug)
    return render(request, "tournaments/settings.html", {"form": form, "original": original})


@login_required
@require_get_or_post
def edit_settings(request: HttpRequest, slug: str) -> HttpResponse:
    tournament, user = get_managed_tournament(request, slug), get_signed_in_user(request)
    form = SettingsForm(request.POST if request.method == "POST" else None, user, tournament)
    if form.is_valid():
        with show_errors_on(form):
            # Change a second instance, so that the page does not show a change that was refused.
            changed = get_managed_tournament(request, slug)
            change_settings(changed, user, form.get_settings())
            if form.has_frozen_settings:
                messages.warning(
                    request,
                    "The tournament has started, so only the name, the description, who may "
                    "watch, any pass marks and whether results are held back were saved.",
                )
            else:
                messages.success(request, "The settings have been saved.")
            return redirect("tournaments:manage", slug)
    context = {"form": form, "tournament": tournament, "warnings": get_format_warnings(tournament)}
    return render(request, "tournaments/settings.html", context)


@login_required
@require_get_or_post
def edit_seeding(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = get_managed_tournament(request, slug)
    entered = tournament.entries.filter(state=Entry.State.ENTERED)
    data = request.POST if request.method == "POST" else None
    form = SeedingForm(data, tournament, list(entered.for_list()))
    if form.is_valid():
        with show_errors_on(form):
            set_manual_seeding(tournament, get_signed_in_user(request), form.cleaned_data["bots"])
            text = "The seeding has been saved."
            if unlisted := entered.filter(manual_seed=None).count():
                text += f" Your list left out {pluralise(unlisted, 'bot')}, which will come last."
            messages.success(request, text)
            return redirect("tournaments:manage", slug)
    return render(request, "tournaments/seeding.html", {"form": form, "tournament": tournament})


@login_required
@require_safe
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the organiser's page. A poll names the state that it shows, and gets the live part."""
    tournament = get_managed_tournament(request, slug)
    context: dict[str, object] = {
        "tournament": tournament,
        "dashboard": build_dashboard(tournament),
        "tournament_settings": get_settings(tournament),
    }
    if "state" in request.GET:
        response = render(request, "tournaments/manage_live.html", context)
        if request.GET["state"] != tournament.state:
            # The forms outside the live part also depend on the state.
            response["HX-Refresh"] = "true"
        return response
    house_bots = Bot.objects.filter(house=True, retired=False).order_by("name")
    context |= {
        "invitation_url": get_site_url(request) + get_invitation_path(tournament),
        "house_bots": house_bots.exclude(tournament_entries__tournament=tournament),
        "organisers": tournament.venue.organisers.order_by("username"),
        "outdated_opponents": [each for each in tournament.opponents if each.is_outdated],
        "entry_ids": _get_entry_ids(tournament),
    }
    return render(request, "tournaments/manage.html", context)


@login_required
@require_safe
def manage_matches(request: HttpRequest, slug: str) -> HttpResponse:
    """Show one round, even if it is held back, with forms to have a match played again."""
    tournament = get_managed_tournament(request, slug)
    if not tournament.size:
        return redirect("tournaments:manage", slug)
    view, progress = SpectatorView(tournament, include_held_back=True), tournament.progress
    last_round = view.get_fixtures().values_list("round", flat=True).last() or 1
    requested = get_query_numbers(request, "round").get("round", progress.current_round)
    round = max(1, min(requested, last_round))
    context = {
        "tournament": tournament,
        "round": round,
        "round_titles": [progress.get_round_title(number) for number in range(1, last_round + 1)],
        "is_held_back": tournament.is_held_back(round),
        "pairings": view.get_round_pairings(round),
        "locked_keys": store.get_locked_keys(tournament, round),
    }
    return render(request, "tournaments/manage_matches.html", context)


@login_required
@require_POST
def manage_action(request: HttpRequest, slug: str, action: str) -> HttpResponse:
    """Handle the buttons on the organiser's pages."""
    tournament, user = get_managed_tournament(request, slug), get_signed_in_user(request)
    data = get_action_data(request)
    actions: dict[str, Callable[[], object]] = {
        "start": lambda: request_start(tournament, user),
        "pause": lambda: pause_tournament(tournament, user),
        "resume": lambda: resume_tournament(tournament, user),
        "cancel": lambda: cancel_tournament(tournament, user, data["reason"]),
        "reveal": lambda: reveal_next_round(tournament, user, data["round"]),
        "reveal-all": lambda: change_settings(tournament, user, {"hold_back": False}),
        "retry": lambda: retry_failed_jobs(tournament, user),
        "play-again": lambda: play_match_again(tournament, user, data["key"], data["reason"]),
        "renew-invitation": lambda: renew_invitation(tournament, user),
        "add-organiser": lambda: add_organiser(tournament, user, data["username"]),
        "remove-organiser": lambda: remove_organiser(tournament, user, data["username"]),
        "update-opponents": lambda: opponents.update_versions(tournament, user),
        "add-house-bot": lambda: enter_bot(tournament, user, _get_posted_house_bot(request)),
    }
    if action not in actions:
        raise Http404("There is no such action for a tournament.")
    require_fresh(request, _get_shown(tournament, action, data["key"]))
    is_repeat = action == "reveal" and 0 < (data["round"] or 0) <= tournament.revealed
    actions[action]()
    if "screen" in request.POST:
        return redirect("tournaments:screen", slug)
    if is_repeat:
        messages.info(request, "That round had already been revealed, so nothing has changed.")
    if not tournament.is_organised_by(user):
        return redirect("tournaments:list")
    return redirect("tournaments:manage", slug)


@login_required
@require_POST
def delete_tournament(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = get_managed_tournament(request, slug)
    # The organiser has confirmed how many entries will be lost.
    require_fresh(request, _get_entry_ids(tournament))
    deletion.delete_tournament(tournament, get_signed_in_user(request))
    messages.success(request, f"{tournament.name} has been deleted.")
    return redirect("tournaments:list")


def _get_entry_ids(tournament: Tournament) -> list[int]:
    return list(tournament.entries.order_by("pk").values_list("pk", flat=True))


def _get_shown(tournament: Tournament, action: str, key: str) -> object:
    """Return what the action's form gives to `shown_input`, as it is now.

    The actions that are not listed name their object, or are refused in the wrong state.
    """
    match action:
        case "start":
            return get_settings(tournament)
        case "cancel":
            return tournament.is_before_start
        case "renew-invitation":
            return tournament.invitation_number
        case "play-again":
            return tournament.fixtures.filter(key=key).values_list("match", flat=True).first()
    return None


def _get_posted_house_bot(request: HttpRequest) -> Bot:
    form = BotChoiceForm(request.POST, Bot.objects.filter(house=True))
    if not form.is_valid():
        raise UserError("There is no such house bot.")
    bot: Bot = form.cleaned_data["bot"]
    return bot
