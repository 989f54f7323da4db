"""The entrants' pages: an invitation, entering, and one entry."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.accounts.access import get_signed_in_user
from arena.common.exceptions import UserError, show_errors_on
from arena.tournaments.forms import BotForm, UploadForm
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.presentation import entry_summary
from arena.tournaments.services import creation, entries, entry_checks
from arena.tournaments.views.polling import ENTRY, is_poll, render_page, shared_page
from arena.tournaments.views.shortcuts import sent_along, watched


@require_http_methods(["GET", "HEAD", "POST"])
def invitation(request: HttpRequest, slug: str, code: str) -> HttpResponse:
    tournament = creation.invited_to(slug, code)
    if request.method != "POST" or not request.user.is_authenticated:
        return render(request, "tournaments/invitation.html", {"tournament": tournament})
    tournament.venue.watchers.add(get_signed_in_user(request))
    return redirect("tournaments:enter" if tournament.takes_entries else "tournaments:detail", slug)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    tournament, user = watched(request, slug), get_signed_in_user(request)
    bots = user.bots.filter(retired=False).exclude(tournament_entries__tournament=tournament)
    uploading = "upload" in request.POST
    choosing = request.method == "POST" and not uploading
    form = BotForm(request.POST if choosing else None, bots.order_by("-pk"))
    upload = UploadForm(request.POST, request.FILES) if uploading else UploadForm()
    obstacle = entries.obstacle(tournament, user)
    sent = upload if uploading else form
    if sent.is_valid() and not obstacle:
        with show_errors_on(sent):
            if uploading:
                return redirect(entries.upload_and_enter(tournament, user, **upload.cleaned_data))
            return redirect(entries.enter_bot(tournament, user, form.cleaned_data["bot"]))
    context = {
        "tournament": tournament,
        "form": form,
        "upload": upload,
        "has_bot": bots.exists(),
        "obstacle": obstacle,
    }
    return render(request, "tournaments/enter.html", context)


def _entry(tournament: Tournament, name: str) -> Entry:
    entry = tournament.entries.filter(bot__name=name).brief().first()
    if entry is None:
        raise Http404("That bot is not in this tournament.")
    return entry


@require_safe
def entry(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    page = shared_page(request, slug, ENTRY)
    if page is None:
        return HttpResponse(status=204)
    entry = _entry(page.tournament, name)
    context: dict[str, Any] = {
        "entry": entry,
        "outlook": entry_summary.outlook(page.shown, entry, page.next_matches),
        "path": entry_summary.path(page.shown, entry) if page.tournament.size else [],
        "failure": entry_checks.failure_of(entry),
    }
    # Once the bot plays, the live part is the same for everyone, unless it explains a failure.
    if not is_poll(request) or not entry.seed or context["failure"]:
        context["is_owner"] = entry.bot.is_owned_by(request.user)
        context["is_organiser"] = page.is_organiser(request)
    return render_page(request, "entry", page, context, [entry])


@login_required
@require_POST
def act(request: HttpRequest, slug: str, name: str, act: str) -> HttpResponse:
    tournament, user = watched(request, slug), get_signed_in_user(request)
    entry = _entry(tournament, name)
    if act == "check-again":
        entries.retry_check(entry, user)
        return redirect(entry)
    if act not in ("withdraw", "disqualify"):
        raise UserError("That cannot be done to an entry.", status=404)
    entries.withdraw_entry(
        entry, user, sent_along(request)["reason"], disqualify=act == "disqualify"
    )
    messages.success(request, f"{entry} is {entry.state}.")
    return redirect("tournaments:section", slug, "entrants")
