from collections.abc import Callable

from django.http import HttpRequest
from django.http.response import HttpResponseBase

from arena.accounts.tokens import get_bearer_token
from arena.bots.limits import get_max_upload_mb
from arena.bots.uploads import describe_too_large
from arena.common.error_views import error_response
from matches.resource_limits import MIB

# Allowed on top of the file's size, for the form's other fields.
FORM_OVERHEAD_BYTES = MIB


class UploadLimitMiddleware:
    """Refuse an upload that is too large, or a large one from a stranger, before it is read.

    A view would be too late, since Django may first write the form's files to disk. The
    Content-Length header can be trusted, because Django never reads more than it states.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        length = _get_content_length(request)
        if length > FORM_OVERHEAD_BYTES and (request.content_type or "").startswith("multipart/"):
            # The API checks that the token is valid before it reads the body.
            has_token = request.path.startswith("/api/") and get_bearer_token(request) is not None
            if not (has_token or request.user.is_authenticated):
                return error_response(request, 401, "Sign in before you upload a file.")
            if length > (max_mb := get_max_upload_mb()) * MIB + FORM_OVERHEAD_BYTES:
                return error_response(request, 413, describe_too_large(max_mb))
        return self.get_response(request)


def _get_content_length(request: HttpRequest) -> int:
    try:
        return int(request.META.get("CONTENT_LENGTH", ""))
    except ValueError:
        return 0
