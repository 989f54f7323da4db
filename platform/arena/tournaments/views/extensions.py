"""The organiser's page for extensions and late entries."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from arena.accounts.access import get_signed_in_user
from arena.common.exceptions import show_errors_on
from arena.tournaments.forms import ExtensionForm
from arena.tournaments.services.extensions import end_extension, grant_extension
from arena.tournaments.views.shortcuts import get_action_data, get_managed_tournament


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def manage_extensions(request: HttpRequest, slug: str) -> HttpResponse:
    tournament, user = get_managed_tournament(request, slug), get_signed_in_user(request)
    if "end" in request.POST:
        end_extension(tournament, user, get_action_data(request)["username"])
        messages.success(request, "The extension has ended.")
        return redirect("tournaments:extensions", slug)
    data = request.POST if request.method == "POST" else None
    form = ExtensionForm(data, tournament, request.GET.get("username", ""))
    if form.is_valid():
        with show_errors_on(form):
            # Change a second instance, so that the page does not show a change that was refused.
            grant_extension(get_managed_tournament(request, slug), user, **form.cleaned_data)
            messages.success(request, "The extension has been given, and the user has a notice.")
            return redirect("tournaments:extensions", slug)
    watchers = tournament.venue.watchers.filter(is_active=True).order_by("username")
    context = {
        "tournament": tournament,
        "form": form,
        "extensions": tournament.extensions.select_related("user").order_by("-until"),
        "usernames": watchers.values_list("username", flat=True),
        "now": timezone.now(),
    }
    return render(request, "tournaments/extensions.html", context)
