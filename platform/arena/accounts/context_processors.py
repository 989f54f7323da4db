from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest


def account_settings(request: HttpRequest) -> dict[str, object]:
    return {
        "sign_up_mode": settings.SPAR_SIGN_UP,
        "can_send_email": bool(settings.SPAR_EMAIL_URL),
        "next_query": _build_next_query(request),
    }


def _build_next_query(request: HttpRequest) -> str:
    """Return the query string that brings a visitor back to this page after signing in or up."""
    if request.path == "/" or request.path.startswith("/account/"):
        next_url = request.GET.get("next")
    else:
        next_url = request.get_full_path()
    return f"?{urlencode({'next': next_url})}" if next_url else ""
