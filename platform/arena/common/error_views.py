"""Error pages, and the same errors as JSON under /api/."""

import sys
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from arena.common.disk_full import DISK_FULL_MESSAGE, is_disk_full
from arena.common.exceptions import UserError
from arena.common.unsent_forms import (
    CARRIER_FIELD,
    UnsentForm,
    is_from_own_page,
    render_unsent_form,
)

HEADINGS = {
    400: "Request not accepted",
    403: "Not allowed",
    404: "Page not found",
    405: "Nothing was done",
    429: "Too many requests",
    500: "Server error",
    503: "Temporarily unavailable",
    507: "Disk full",
}


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    heading = HEADINGS.get(status, HEADINGS[400])
    context: dict[str, object] = {"status": status, "heading": heading, "message": message}
    if status in (500, 507) or not hasattr(request, "user"):
        # Without the request the page reads no session, so it works while the database is down.
        return HttpResponse(render_to_string("common/error.html", context), status=status)
    if status in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND) and is_from_own_page(request):
        # The form's page was out of date, so it may not open again to give the text back.
        context["unsent_form"] = UnsentForm.from_request(request)
    return render(request, "common/error.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(
        request,
        400,
        "The request was malformed or too large, or it used a host name that this arena does not "
        "accept. The operator sets the host name with SPAR_URL.",
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, str(exception) or "You do not have permission to do this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(
        request, 404, "There is nothing at this URL, or you do not have permission to see it."
    )


def server_error(request: HttpRequest) -> HttpResponse:
    if is_disk_full(sys.exception()):
        # A client that is still sending its upload would see a broken connection, not the message.
        with suppress(UnreadablePostError):
            while request.read(1 << 20):
                pass
        return error_response(request, 507, DISK_FULL_MESSAGE)
    return error_response(
        request,
        500,
        "Something went wrong on the server, and the error was logged. Try again later.",
    )


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if is_from_own_page(request):
        view_name = request.resolver_match and request.resolver_match.view_name
        is_sign_in = view_name == "account_login" and CARRIER_FIELD not in request.POST
        if is_sign_in and request.user.is_authenticated:
            # The user has signed in from another tab, and the sign-in page will send them on.
            return redirect(request.get_full_path())
        return render_unsent_form(
            request,
            "The page had expired. That happens if you sign in from another tab, or if your "
            "browser deletes or blocks cookies.",
            HTTPStatus.FORBIDDEN,
        )
    return error_response(
        request,
        403,
        "The form has expired, or your browser blocks cookies. Go back, reload the page and submit "
        "the form again.",
    )


def api_exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, UserError):
        views.set_rollback()
        body = {error.field: [error.message]} if error.field else {"detail": error.message}
        return Response(body, status=error.status, headers=error.headers)
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    return views.exception_handler(error, context)
