from django.conf import settings
from django.http import HttpRequest

from arena.common.storage import save_new_file
from arena.common.wording import format_duration

__all__ = ["format_duration", "get_site_url", "save_new_file"]


def get_site_url(request: HttpRequest) -> str:
    """The arena's address as it is handed to people, with no slash at its end."""
    return settings.SPAR_URL or request.build_absolute_uri("/").rstrip("/")
