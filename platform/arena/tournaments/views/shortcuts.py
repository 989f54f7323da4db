"""Helpers that find a view's tournament and read its request."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest

from arena.accounts.access import get_signed_in_user
from arena.tournaments.forms import ActionForm
from arena.tournaments.models import Tournament
from arena.tournaments.services.permissions import require_organiser

NOT_FOUND = "This tournament does not exist, or you need an invitation to see it."


def get_visible_tournament(request: HttpRequest, slug: str) -> Tournament:
    """Return the tournament, or raise Http404 if the user may not watch it."""
    tournament = Tournament.objects.select_related("venue").filter(slug=slug).first()
    if tournament is None or not (tournament.venue.public or may_watch(request, slug)):
        raise Http404(NOT_FOUND)
    return tournament


def get_managed_tournament(request: HttpRequest, slug: str) -> Tournament:
    """Return the tournament, or raise an error unless the user is one of its organisers."""
    tournament = get_visible_tournament(request, slug)
    require_organiser(tournament, get_signed_in_user(request))
    return tournament


def may_watch(request: HttpRequest, slug: str) -> bool:
    return Tournament.objects.visible_to(request.user).filter(slug=slug).exists()


def get_action_data(request: HttpRequest) -> dict[str, Any]:
    """Return the validated fields that were posted with an action's button."""
    form = ActionForm(request.POST)
    if not form.is_valid():
        raise ValidationError([str(error) for errors in form.errors.values() for error in errors])
    return form.cleaned_data


def get_query_numbers(request: HttpRequest, *names: str, max_digits: int = 7) -> dict[str, int]:
    """Return those of the named query parameters that are whole numbers, and ignore the rest."""
    texts = {name: request.GET.get(name, "") for name in names}
    return {
        name: int(text)
        for name, text in texts.items()
        if text.isdecimal() and len(text) <= max_digits
    }
