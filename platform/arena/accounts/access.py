"""Who is asking."""

from urllib.parse import urlencode

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from arena.accounts.models import User


def get_signed_in_user(request: HttpRequest) -> User:
    """The request's user, in a view that has already turned anonymous visitors away."""
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def context(request: HttpRequest) -> dict[str, object]:
    return {
        "sign_up": settings.SPAR_SIGN_UP,
        "sends_mail": bool(settings.SPAR_EMAIL_URL),
        "and_back": _and_back(request),
    }


def _and_back(request: HttpRequest) -> str:
    """The query that brings a visitor back to where they were, once they have signed in or up."""
    if request.path == "/" or request.path.startswith("/account/"):
        place = request.GET.get("next")
    else:
        place = request.get_full_path()
    return f"?{urlencode({'next': place})}" if place else ""
