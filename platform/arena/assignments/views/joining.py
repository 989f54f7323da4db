"""The page behind a personal link. It does not show whose link it is, since links get forwarded."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from arena.accounts.access import get_signed_in_user
from arena.assignments.services import links
from arena.tournaments.services.entries import get_blocked_reason


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    member = links.get_member_by_code(code)
    tournament = member.tournament
    context = {
        "tournament": tournament,
        "is_used": member.user_id is not None,
        "can_create_account": links.can_create_account(member),
    }
    if request.user.is_authenticated:
        user = get_signed_in_user(request)
        if request.method == "POST":
            links.join(member, user)
        if member.user_id == user.pk:
            has_entered = tournament.entries.filter(bot__owners=user).exists()
            if has_entered:
                return redirect(tournament)
            if reason := get_blocked_reason(tournament, user):
                hint = " Ask an organiser for an extension." if tournament.allows_extensions else ""
                messages.warning(
                    request, f"You have joined, but cannot enter a bot. {reason}{hint}"
                )
                return redirect(tournament)
            return redirect("tournaments:enter", tournament.slug)
        context["blocked_reason"] = links.get_blocked_reason(member, user)
    return render(request, "assignments/join.html", context)
