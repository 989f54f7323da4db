from django.conf import settings
from django.http import HttpRequest


def site_address(request: HttpRequest) -> str:
    """The arena's address as it is handed to people, with no slash at its end."""
    return settings.SPAR_URL or request.build_absolute_uri("/").rstrip("/")
