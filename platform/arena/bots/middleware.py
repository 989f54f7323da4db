from collections.abc import Callable

from django.http import HttpRequest
from django.http.response import HttpResponseBase

from arena.accounts.tokens import get_bearer_token
from arena.bots.uploads import TOO_LARGE
from arena.common.error_views import error_response
from matches.packages import MAX_PACKED
from matches.packages.limits import MIB

# Room for a form's other fields.
SLACK = MIB


class UploadLimitMiddleware:
    """Refuses an oversized form before a byte of it is read.

    Django spools a form's files to disk before any view runs, and never reads past the length
    that a request states. So this is the one place, and the stated length is enough to go by.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        length = _stated_length(request)
        if length > SLACK and (request.content_type or "").startswith("multipart/"):
            # The API looks at a token before it looks at the body.
            has_token = request.path.startswith("/api/") and get_bearer_token(request) is not None
            if not (has_token or request.user.is_authenticated):
                return error_response(request, 401, "Sign in before you send a file.")
            if length > MAX_PACKED + SLACK:
                return error_response(request, 413, TOO_LARGE)
        return self.get_response(request)


def _stated_length(request: HttpRequest) -> int:
    try:
        return int(request.META.get("CONTENT_LENGTH", ""))
    except ValueError:
        return 0
