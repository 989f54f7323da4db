from collections.abc import Callable
from http import HTTPStatus

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, UnreadablePostError
from django.http.response import HttpResponseBase
from django.utils.http import url_has_allowed_host_and_scheme

from arena.common.error_views import error_response
from arena.common.exceptions import UserError

WRONG_METHOD_MESSAGE = (
    "This URL cannot be used in this way. If it belongs to a button, go to that button's page "
    "and press it there."
)


class UserErrorMiddleware:
    """Shows a `UserError` that no form caught, on the previous page or else on an error page."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        # PostgreSQL rejects a NUL in any query, so none may reach a view's look-ups.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return error_response(request, 400, "The URL must not contain a NUL character.")
        response = self.get_response(request)
        is_page = not request.path.startswith("/api/")
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED and is_page:
            page = error_response(request, response.status_code, WRONG_METHOD_MESSAGE)
            page["Allow"] = response.get("Allow", "")
            return page
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, UnreadablePostError):
            return error_response(request, 400, "The request was cut off. Send it again.")
        if isinstance(error, ValidationError):
            error = UserError(" ".join(error.messages))
        if not isinstance(error, UserError):
            return None
        referer = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(
            referer, request.get_host()
        ):
            messages.error(request, error.message)
            return HttpResponseRedirect(referer)
        response = error_response(request, error.status, error.message)
        for name, value in error.headers.items():
            response[name] = value
        return response
