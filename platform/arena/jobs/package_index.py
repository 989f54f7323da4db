"""Passes the operator's Python package index on to workers, as a simple index (PEP 503 and 691).

So a worker needs no internet access, no copy of a wheel directory and no secret but its token.
The link to each file carries its signed URL, so the site fetches only what the index has named.
"""

import base64
import functools
import html
import json
import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

import httpx
from django.conf import settings
from django.core import signing
from django.db import InterfaceError, OperationalError
from django.http import (
    FileResponse,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    JsonResponse,
    StreamingHttpResponse,
)
from django.urls import path
from django.views.decorators.http import require_safe
from packaging.utils import canonicalize_name

from arena.accounts import tokens
from arena.jobs import workers
from matches.http_client import CONNECTION_ERRORS, ProxySettingsError, make_http_client

log = logging.getLogger(__name__)

JSON_PAGE = "application/vnd.pypi.simple.v1+json"
TIMEOUT = httpx.Timeout(20, connect=5)
FILE_HEADERS = ("Content-Length", "Content-Range", "Accept-Ranges")
HTML_LINK = re.compile(r"""(<a\s[^>]*?\bhref=)(["'])(.*?)\2""", re.IGNORECASE)
# A slow index must leave one of the worker API's four threads for leases and results.
_connections = threading.BoundedSemaphore(3)
CONNECTION_WAIT_SECONDS = 1
View = Callable[..., HttpResponseBase]


class UpstreamError(Exception):
    """The operator's index gave no usable answer."""


def index_view(view: View) -> View:
    """Require a worker's token, and pass the index to the view. Report an outage as a 503."""

    @require_safe
    @functools.wraps(view)
    def wrapper(request: HttpRequest, **route: str) -> HttpResponseBase:
        try:
            if workers.find_token(_get_token(request)) is None:
                return JsonResponse({"detail": "This needs a worker's token."}, status=401)
            return view(request, settings.SPAR_PYTHON_INDEX, **route)
        except (
            *CONNECTION_ERRORS,
            UpstreamError,
            ProxySettingsError,
            OSError,
            InterfaceError,
            OperationalError,
        ) as error:
            log.error("The package index (SPAR_PYTHON_INDEX) cannot be used: %s", error)
            return JsonResponse({"detail": "The package index does not answer."}, status=503)

    return wrapper


@index_view
def list_files(request: HttpRequest, index: str | Path, name: str) -> HttpResponseBase:
    if isinstance(index, Path):
        links = [
            f'<a href="{_make_link(quote(wheel.name))}">{html.escape(wheel.name)}</a>'
            for wheel in index.iterdir()
            if wheel.suffix == ".whl" and canonicalize_name(wheel.name.partition("-")[0]) == name
        ]
        return HttpResponse("\n".join(links), status=200 if links else 404)
    with ExitStack() as stack:
        url, accept = f"{_remove_password(index)}{name}/", f"{JSON_PAGE}, text/html;q=0.1"
        page = _fetch(stack, index, "GET", url, {"Accept": accept})
        if page.status_code == 404:
            return HttpResponse(status=404)
        page.read()
    if not page.headers.get("Content-Type", "").startswith(JSON_PAGE):

        def replace_link(link: re.Match[str]) -> str:
            return f'{link[1]}"{_make_link(urljoin(str(page.url), html.unescape(link[3])))}"'

        return HttpResponse(HTML_LINK.sub(replace_link, page.text))
    try:
        document = json.loads(page.content)
        for file in document["files"]:
            file["url"] = _make_link(urljoin(str(page.url), file["url"]))
    except (ValueError, KeyError, TypeError) as error:
        raise UpstreamError(f"Its page for {name} is not valid.") from error
    return JsonResponse(document, content_type=JSON_PAGE)


@index_view
def get_file(
    request: HttpRequest, index: str | Path, name: str, signed: str, filename: str
) -> HttpResponseBase:
    try:
        url = _get_signer().unsign_object(signed)
    except signing.BadSignature:
        return HttpResponse(status=404)
    if isinstance(index, Path):
        return FileResponse((index / unquote(url)).open("rb"))
    if filename.endswith(".metadata"):
        parts = urlsplit(url)
        url = parts._replace(path=f"{parts.path}.metadata").geturl()
    # With ranges, an installer can read a wheel's metadata without downloading the wheel.
    headers = {"Range": request.headers["Range"]} if "Range" in request.headers else {}
    with ExitStack() as stack:
        headers["Accept-Encoding"] = "identity"
        file = _fetch(stack, index, request.method or "GET", url, headers)
        return StreamingHttpResponse(
            _Body(file, stack.pop_all()),
            "application/octet-stream",
            status=file.status_code,
            headers={key: file.headers[key] for key in FILE_HEADERS if key in file.headers},
        )


class _Body:
    """Django closes this even if it is never read, which would not clean up a generator."""

    def __init__(self, file: httpx.Response, stack: ExitStack) -> None:
        self._file, self.close = file, stack.close

    def __iter__(self) -> Iterator[bytes]:
        return self._file.iter_raw(1 << 16)


def _fetch(
    stack: ExitStack, index: str, method: str, url: str, headers: dict[str, str]
) -> httpx.Response:
    if not _connections.acquire(timeout=CONNECTION_WAIT_SECONDS):
        raise UpstreamError("Too many downloads are running.")
    stack.callback(_connections.release)
    own, wanted = httpx.URL(index), httpx.URL(url)
    is_same_server = (own.scheme, own.netloc) == (wanted.scheme, wanted.netloc)
    auth = (own.username, own.password) if own.userinfo and is_same_server else None
    client = _get_client(f"{wanted.scheme}://{wanted.netloc.decode()}")
    response = stack.enter_context(client.stream(method, url, headers=headers, auth=auth))
    # Some indexes refuse only HEAD or a range, and the installer then does without.
    is_optional = (method == "HEAD" or "Range" in headers) and response.is_client_error
    if not (response.is_success or response.status_code == 404 or is_optional):
        raise UpstreamError(f"{wanted.host} answered {response.status_code} for {wanted.path}.")
    return response


@functools.lru_cache(maxsize=8)
def _get_client(server: str) -> httpx.Client:
    return make_http_client(server, timeout=TIMEOUT, follow_redirects=True)


def _get_signer() -> signing.Signer:
    # A link is valid only for the index that gave it.
    return signing.Signer(salt=f"package index {settings.SPAR_PYTHON_PACKAGE_SETTINGS.index_id}")


def _make_link(url: str) -> str:
    """Return a link relative to a package's page. It keeps the file's name and its hash."""
    url, mark, fragment = url.partition("#")
    filename = quote(unquote(urlsplit(url).path.rpartition("/")[2]))
    return f"./{_get_signer().sign_object(url)}/{filename}{mark}{quote(fragment, '=')}"


def _remove_password(url: str) -> str:
    return str(httpx.URL(url).copy_with(userinfo=b""))


def _get_token(request: HttpRequest) -> str:
    """Return the worker's token. Installers can send it only as a Basic password."""
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).decode().partition(":")[2]
    return tokens.get_bearer_token(request) or ""


urlpatterns = [
    path("worker/packages/<slug:name>/", list_files, name="worker-package"),
    path(
        "worker/packages/<slug:name>/<str:signed>/<str:filename>",
        get_file,
        name="worker-package-file",
    ),
]
