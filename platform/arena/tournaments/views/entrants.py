"""The entrants' pages: accepting an invitation, entering a bot, and following one entry."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.accounts.access import get_signed_in_user
from arena.accounts.invitations import may_sign_up
from arena.bots.access import get_owned_bot, get_version_or_404
from arena.bots.uploads import suggest_free_name
from arena.bots.views.upload_form import redirect_after_upload
from arena.common.exceptions import UserError, show_errors_on
from arena.common.stale_forms import require_fresh
from arena.tournaments.forms import BotChoiceForm, UploadForm
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.presentation.entry_summary import get_entry_pairings, summarise_entry
from arena.tournaments.presentation.practice_results import get_practice_context
from arena.tournaments.presentation.version_status import get_status_context
from arena.tournaments.services import entries, entry_checks, invitations, withdrawals
from arena.tournaments.views.polling import (
    ENTRY_SECTION,
    get_shared_page,
    is_poll,
    render_live_page,
)
from arena.tournaments.views.shortcuts import get_action_data, get_visible_tournament


@require_http_methods(["GET", "HEAD", "POST"])
def accept_invitation(request: HttpRequest, slug: str, code: str) -> HttpResponse:
    tournament = invitations.get_tournament_by_invitation(slug, code)
    own_entries = _get_own_entries(request, tournament)
    if request.method != "POST" or not request.user.is_authenticated:
        context = {
            "tournament": tournament,
            "own_entries": own_entries,
            "may_sign_up": may_sign_up(request),
        }
        return render(request, "tournaments/invitation.html", context)
    user = get_signed_in_user(request)
    invitations.accept_invitation(tournament, user)
    should_enter = not own_entries and not entries.get_blocked_reason(tournament, user)
    return redirect("tournaments:enter" if should_enter else "tournaments:detail", slug)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def enter_bot(request: HttpRequest, slug: str) -> HttpResponse:
    """Show two forms: one to enter an existing bot, and one to upload a new bot and enter it."""
    tournament, user = get_visible_tournament(request, slug), get_signed_in_user(request)
    bots = user.bots.filter(retired=False).exclude(tournament_entries__tournament=tournament)
    is_upload = "upload" in request.POST or "add_to" in request.POST
    is_choice = request.method == "POST" and not is_upload
    choice_form = BotChoiceForm(request.POST if is_choice else None, bots.order_by("-pk"))
    upload_form = UploadForm(request.POST, request.FILES) if is_upload else UploadForm()
    blocked_reason = entries.get_blocked_reason(tournament, user)
    form = upload_form if is_upload else choice_form
    question: dict[str, object] = {}
    if form.is_valid() and not blocked_reason:
        with show_errors_on(form), upload_form.asking_for_entry():
            if tournament.collect_sources:
                require_fresh(request, True, message=entries.NOW_COLLECTS_SOURCES)
            data = form.cleaned_data
            if not is_upload:
                return redirect(entries.enter_bot(tournament, user, data["bot"]))
            name = data["add_to"] or data["name"]
            bot = entries.get_bot_for_upload(tournament, user, name, data["file"].name)
            if name or not (bot.pk and data["ask_first"]):
                entry = entries.upload_and_enter(
                    tournament, user, data["file"], name, data["entry"]
                )
                return redirect_after_upload(request, entry.get_absolute_url())
            upload_form = UploadForm(
                initial={"name": suggest_free_name(bot.name), "entry": data["entry"]}
            )
            question = {"existing": bot, "other_owners": bot.owners.exclude(pk=user.pk)}
    own_entries = _get_own_entries(request, tournament)
    context = {
        **question,
        "tournament": tournament,
        "choice_form": choice_form,
        "upload_form": upload_form,
        "own_entries": own_entries,
        "has_room": entries.has_room_for_entry(tournament, own_entries),
        "close_at": tournament.get_close_time(entries.get_extended_until(tournament, user)),
        "has_bot": bots.exists(),
        "blocked_reason": blocked_reason,
    }
    return render(request, "tournaments/enter.html", context)


@require_safe
def entry_detail(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    page = get_shared_page(request, slug, ENTRY_SECTION)
    if page is None:
        return HttpResponse(status=204)
    entry = _get_entry_or_404(page.tournament, name)
    context: dict[str, Any] = {
        "entry": entry,
        "summary": summarise_entry(page.view, entry, page.next_matches),
        "pairings": get_entry_pairings(page.view, entry) if page.tournament.size else [],
        "failed_check": entry_checks.get_failed_check(entry),
    }
    # After the start, a poll's answer is the same for everyone, unless it explains a failed check
    # or shows practice. Such a poll saves the queries that find out who is asking.
    is_gauntlet = page.tournament.is_gauntlet
    if not is_poll(request) or not entry.seed or context["failed_check"] or is_gauntlet:
        context["is_owner"] = entry.bot.is_owned_by(request.user)
        context["is_organiser"] = page.is_organiser(request)
        if is_gauntlet and (context["is_owner"] or context["is_organiser"]):
            context |= get_practice_context(entry, get_signed_in_user(request))
    return render_live_page(request, "entry", page, context, [entry])


@login_required
@require_POST
def entry_action(request: HttpRequest, slug: str, name: str, action: str) -> HttpResponse:
    """Handle the buttons on an entry's page."""
    tournament, user = get_visible_tournament(request, slug), get_signed_in_user(request)
    entry = _get_entry_or_404(tournament, name)
    if action == "check-again":
        entry_checks.retry_check(entry, user)
        return redirect(entry)
    if action == "withdraw":
        # Before the start, the page says that the bot can be entered again.
        require_fresh(request, entry.pk, tournament.is_before_start)
        withdrawals.withdraw_entry(entry, user, get_action_data(request)["reason"])
    elif action == "disqualify":
        withdrawals.disqualify_entry(entry, user, get_action_data(request)["reason"])
    else:
        raise UserError("There is no such action for an entry.", status=404)
    messages.success(request, f"{entry} has been {entry.state}.")
    return redirect("tournaments:section", slug, "entrants")


@login_required
@require_safe
def version_statuses(request: HttpRequest, name: str, number: int) -> HttpResponse:
    """Answer a poll from a version's page, whose owner is waiting for a tournament's check."""
    version = get_version_or_404(get_owned_bot(request, name), number)
    context = get_status_context(version, get_signed_in_user(request))
    return render(request, "tournaments/includes/version_statuses.html", context)


def _get_own_entries(request: HttpRequest, tournament: Tournament) -> list[Entry]:
    if not request.user.is_authenticated:
        return []
    return list(tournament.entries.filter(bot__owners=request.user).for_summary())


def _get_entry_or_404(tournament: Tournament, name: str) -> Entry:
    entry = tournament.entries.filter(bot__name=name).for_summary().first()
    if entry is None:
        raise Http404("That bot is not in this tournament.")
    return entry
