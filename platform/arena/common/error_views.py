"""Error pages, and the same errors as JSON under /api/."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from arena.common.exceptions import UserError

HEADINGS = {
    400: "That cannot be done",
    403: "Not your turn",
    404: "No such card in this deck",
    429: "Not so fast",
    500: "Misdeal",
}


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    heading = HEADINGS.get(status, HEADINGS[400])
    context = {"status": status, "heading": heading, "message": message}
    if status == HTTPStatus.INTERNAL_SERVER_ERROR or not hasattr(request, "user"):
        # Without the request the page reads no session, so it shows while the database is down.
        return HttpResponse(render_to_string("common/error.html", context), status=status)
    return render(request, "common/error.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(
        request,
        400,
        "The request was malformed or too large, or used a name that this arena does not answer "
        "to. Its operator sets the name with SPAR_URL.",
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, str(exception) or "Your account may not do this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(
        request, 404, "There is nothing at this address, or it is private to someone else."
    )


def server_error(request: HttpRequest) -> HttpResponse:
    return error_response(
        request, 500, "Something broke on our side, and it is in the arena's log. Try again soon."
    )


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_response(
        request,
        403,
        "The form was out of date, or cookies are blocked. Go back, reload the page and send it "
        "again.",
    )


def api_exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, UserError):
        views.set_rollback()
        body = {error.field: [error.message]} if error.field else {"detail": error.message}
        return Response(body, status=error.status, headers=error.headers)
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    return views.exception_handler(error, context)
