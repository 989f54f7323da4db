"""Makes a form that is submitted twice do its work once, and lead to the same place both times.

`{% csrf_token %}` gives each rendered form a random id. The first POST with that id and content
inserts a `FormSubmission`, and stores its response there if it succeeds. A repeat waits for that
response and gets a copy, cookies included, because after a double click the browser reads only the
second one. A POST without an id, as a script sends it, always runs.

A redirect counts as a success, unless it carries an error message. A view that succeeds without
a redirect, to show a secret, must call `mark_done`.
"""

import base64
import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus

import msgspec
from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import IntegrityError, OperationalError
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.crypto import salted_hmac

from arena.common.models import FormSubmission
from arena.common.unsent_forms import FORM_ID_FIELD, render_unsent_form

KEEP_FOR = timedelta(hours=1)
WAIT_SECONDS = 30
POLL_SECONDS = 0.1
# A later repeat was meant, so the user is told that it did nothing.
DOUBLE_CLICK_SECONDS = 3
REPEAT_MESSAGE = (
    "You had already submitted this form, so nothing was done a second time. "
    "To do it again, reload the form's page first."
)
UNFINISHED_MESSAGE = (
    "You have already submitted this form, but the arena has not finished with it, or was "
    "interrupted. Check in another tab whether it worked before you submit it again."
)

# Keys in `request.META`.
_CLAIM = "arena.form_claim"
_DONE = "arena.form_done"
_COOKIES = "arena.form_cookies"


class _StoredResponse(msgspec.Struct):
    status: int
    headers: dict[str, str]
    content: bytes
    # Each cookie's Set-Cookie line, by name.
    cookies: dict[str, str]
    # The browser's session and CSRF cookies, before this response and after it.
    browsers: list[list[str]]
    sent_at: float


def mark_done(request: HttpRequest) -> None:
    """Say that the form has done its work, so that a reload shows this response again."""
    request.META[_DONE] = True


def delete_expired() -> None:
    FormSubmission.objects.filter(expires__lte=timezone.now()).delete()


class RepeatedFormMiddleware:
    """It must come before the middleware for sessions and CSRF, so that it sees their cookies."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        for line in request.META.pop(_COOKIES, []):
            response.cookies.load(line)
        if secret := request.META.pop(_CLAIM, None):
            # The work is done, so a full disk must not turn its response into an error.
            with suppress(OperationalError):
                _finish(request, response, secret)
        return response

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        # The CSRF check and the view meet these errors too, and they report them.
        with suppress(OperationalError, UnreadablePostError):
            if request.POST.get(FORM_ID_FIELD):
                return _claim_or_repeat(request, _hash_request(request))
        return None


def _claim_or_repeat(request: HttpRequest, secret: bytes) -> HttpResponse | None:
    """Return the response for a repeat, or None if the view should run."""
    key, deadline = _make_key(secret), time.monotonic() + WAIT_SECONDS
    while True:
        submission = FormSubmission.objects.filter(key=key).first()
        if submission is None:
            with suppress(IntegrityError):
                FormSubmission.objects.create(key=key, expires=timezone.now() + KEEP_FOR)
                request.META[_CLAIM] = secret
                return None
        elif submission.response:
            return _repeat(request, _decrypt(submission.response, secret))
        if time.monotonic() >= deadline:
            return render_unsent_form(request, UNFINISHED_MESSAGE, HTTPStatus.CONFLICT)
        time.sleep(POLL_SECONDS)


def _finish(request: HttpRequest, response: HttpResponseBase, secret: bytes) -> None:
    submission = FormSubmission.objects.filter(key=_make_key(secret))
    if not (isinstance(response, HttpResponse) and _has_succeeded(request, response)):
        # The user may remove the cause, and submit the same form again.
        submission.delete()
        return
    new_cookies = {name: cookie.value for name, cookie in response.cookies.items()}
    stored = _StoredResponse(
        status=response.status_code,
        headers=dict(response.headers),
        content=response.content,
        cookies={name: cookie.OutputString() for name, cookie in response.cookies.items()},
        browsers=[_identify(request.COOKIES), _identify(request.COOKIES | new_cookies)],
        sent_at=time.time(),
    )
    submission.update(response=_encrypt(stored, secret))


def _has_succeeded(request: HttpRequest, response: HttpResponse) -> bool:
    if not _is_redirect(response):
        return _DONE in request.META
    return all(message.level < messages.ERROR for message in messages.get_messages(request))


def _is_redirect(response: HttpResponse) -> bool:
    return "Location" in response or "HX-Redirect" in response


def _repeat(request: HttpRequest, stored: _StoredResponse) -> HttpResponse | None:
    if _identify(request.COOKIES) not in stored.browsers:
        # The user has signed out since, and the next person must not get their session or secret.
        return None
    response = HttpResponse(stored.content, status=stored.status)
    for name, value in stored.headers.items():
        response[name] = value
    if _is_redirect(response) and time.time() - stored.sent_at > DOUBLE_CLICK_SECONDS:
        stored.cookies.pop(CookieStorage.cookie_name, None)
        messages.info(request, REPEAT_MESSAGE)
    request.META[_COOKIES] = stored.cookies.values()
    return response


def _identify(cookies: dict[str, str]) -> list[str]:
    names = [settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME]
    return [cookies.get(name, "") for name in names]


def _hash_request(request: HttpRequest) -> bytes:
    """Hash the URL, fields and files. A form that was edited after Back is a new submission."""
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append((name, upload.name, digest.hexdigest()))
    content = ascii([request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac(__name__, content, algorithm="sha256").digest()


def _make_key(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()


def _encrypt(stored: _StoredResponse, secret: bytes) -> str:
    """Hide a response, which may show a token, from all who do not have the request itself."""
    return Fernet(base64.urlsafe_b64encode(secret)).encrypt(msgspec.msgpack.encode(stored)).decode()


def _decrypt(text: str, secret: bytes) -> _StoredResponse:
    plain = Fernet(base64.urlsafe_b64encode(secret)).decrypt(text)
    return msgspec.msgpack.decode(plain, type=_StoredResponse)
