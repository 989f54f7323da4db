from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from arena.accounts.models import User


def get_signed_in_user(request: HttpRequest) -> User:
    """Return the request's user, or raise `PermissionDenied` for an anonymous visitor."""
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user
