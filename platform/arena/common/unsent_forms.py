"""Keeps what was typed into a form that arrived with an expired session or a stale CSRF token.

The user gets a page that holds the form's fields, signs in there if necessary, and submits them
again. Nothing is stored on the server. Passwords and files are not kept, and are asked for again.
"""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from http import HTTPStatus
from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers

from arena.common import stale_forms

FORM_ID_FIELD = "form_id"
# The sign-in form carries the unsent form in this field.
CARRIER_FIELD = "unsent_form"
# The password fields of the site's own forms, of allauth's and of the admin's.
PASSWORD_LABELS = {
    "password": "Your password",
    **dict.fromkeys(["oldpassword", "old_password"], "Current password"),
    **dict.fromkeys(["password1", "new_password1"], "New password"),
    **dict.fromkeys(["password2", "new_password2"], "Repeat the new password"),
}
SIGN_IN_URL_NAMES = ["account_login", "account_signup", "admin:login"]
SIGNED_OUT_MESSAGE = "You were signed out while the page was open. Sign in to continue."


@dataclass(frozen=True)
class UnsentForm:
    action: str
    fields: dict[str, list[str]]
    password_names: list[str]
    # The name of each file that was chosen, by field.
    files: dict[str, str]

    @classmethod
    def from_request(cls, request: HttpRequest) -> "UnsentForm":
        """Return the form that the request carries through signing in, or else its own."""
        try:
            return cls(**signing.loads(request.POST.get(CARRIER_FIELD, ""), salt=__name__))
        except signing.BadSignature:
            left_out = {"csrfmiddlewaretoken", FORM_ID_FIELD, CARRIER_FIELD, *PASSWORD_LABELS}
            return cls(
                request.get_full_path(),
                {name: values for name, values in request.POST.lists() if name not in left_out},
                [name for name in request.POST if name in PASSWORD_LABELS],
                {name: str(request.FILES[name]) for name in request.FILES},
            )

    def sign(self) -> str:
        return signing.dumps(asdict(self), salt=__name__, compress=True)

    def list_hidden_inputs(self) -> list[tuple[str, str]]:
        return [(name, value) for name, values in self.fields.items() for value in values]

    def list_password_inputs(self) -> list[tuple[str, str]]:
        return [(name, PASSWORD_LABELS[name]) for name in self.password_names]

    def list_entered_values(self) -> list[tuple[str, str]]:
        """Return a label and the value for each field that is worth showing."""
        return [
            (re.sub(r"[-_]", " ", name).strip().capitalize(), value)
            for name, value in self.list_hidden_inputs()
            if value and name.rpartition("-")[2] not in {stale_forms.FIELD_NAME, "next", "act"}
        ]


def is_from_own_page(request: HttpRequest) -> bool:
    """Return whether a browser sent this POST from one of the site's pages.

    Only such a form may be offered again. Otherwise another site could prepare one for a user.
    """
    own_origins = {f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS}
    return request.method == "POST" and request.headers.get("Origin") in own_origins


def render_unsent_form(
    request: HttpRequest, message: str, status: int, *, must_sign_in: bool = False
) -> HttpResponse:
    context = {
        "unsent_form": UnsentForm.from_request(request),
        "message": message,
        "must_sign_in": must_sign_in,
    }
    response = render(request, "common/unsent_form.html", context, status=status)
    add_never_cache_headers(response)
    return response


class ExpiredSessionMiddleware:
    """Replaces a POST's redirect to the sign-in page, which would drop the form."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if (
            request.method == "POST"
            and _asks_to_sign_in(response)
            and is_from_own_page(request)
            and request.user.is_anonymous
        ):
            return render_unsent_form(
                request, SIGNED_OUT_MESSAGE, HTTPStatus.FORBIDDEN, must_sign_in=True
            )
        return response


def _asks_to_sign_in(response: HttpResponseBase) -> bool:
    target = urlsplit(response.get("Location", ""))
    return "next" in parse_qs(target.query) and target.path in map(reverse, SIGN_IN_URL_NAMES)
