"""What the views of a tournament begin with."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest

from arena.accounts.access import get_signed_in_user
from arena.tournaments.forms import ActForm
from arena.tournaments.models import Tournament
from arena.tournaments.services.creation import require_organiser

NOT_FOUND = "There is no such tournament, or it is only for those who are invited."


def watched(request: HttpRequest, slug: str) -> Tournament:
    tournament = Tournament.objects.select_related("venue").filter(slug=slug).first()
    if tournament is None or not (tournament.venue.public or is_admitted(request, slug)):
        raise Http404(NOT_FOUND)
    return tournament


def is_admitted(request: HttpRequest, slug: str) -> bool:
    return Tournament.objects.visible_to(request.user).filter(slug=slug).exists()


def organised(request: HttpRequest, slug: str) -> Tournament:
    tournament = watched(request, slug)
    require_organiser(tournament, get_signed_in_user(request))
    return tournament


def sent_along(request: HttpRequest) -> dict[str, Any]:
    form = ActForm(request.POST)
    if not form.is_valid():
        raise ValidationError([str(error) for errors in form.errors.values() for error in errors])
    return form.cleaned_data


def whole_numbers(request: HttpRequest, *names: str) -> dict[str, int]:
    texts = {name: request.GET.get(name, "") for name in names}
    return {name: int(text) for name, text in texts.items() if text.isdecimal() and len(text) < 8}
