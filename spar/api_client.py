"""A client for the parts of an arena's API that the author's commands use."""

import sys
import time
from collections.abc import Iterator
from typing import Any, BinaryIO, Generic, Self, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from matches.http_client import CONNECTION_ERRORS, ProxySettingsError, make_http_client
from matches.packages import Checklist
from matches.resource_limits import DEFAULT_LIMITS
from spar.credentials import Credentials
from spar.errors import CommandError

Body = TypeVar("Body")

# The arena unpacks an upload before it responds, which can take a while.
_TIMEOUT = httpx.Timeout(120, connect=15)
_PAGE_SIZE = 200
# A read that meets a rate limit waits and tries again this often, if the wait is short enough.
_MAX_RETRIES, _MAX_WAIT_SECONDS = 5, 60
# How long to wait if the response does not say, as a proxy's often does not.
_DEFAULT_WAIT_SECONDS = 2


class ArenaUnavailableError(CommandError):
    """The arena is down or restarting, so the request is worth retrying."""


class NotFoundError(CommandError):
    pass


class GoneError(CommandError):
    """The replay or log has expired, or the arena's copy of it is damaged."""


class RateLimitError(CommandError):
    def __init__(self, message: str, wait_seconds: int | None) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class Version(msgspec.Struct):
    bot: str
    number: int
    state: str
    page: str
    queue_position: int | None = None
    obstacle: str = ""
    build_log: str | None = None
    checklist: Checklist | None = None
    notes: str | None = None
    entry: str | None = None
    upload_notes: list[str] | None = None
    pins: list[str] | None = None


class TournamentStatus(msgspec.Struct):
    outcome: str
    message: str
    page: str


class _Limits(msgspec.Struct):
    max_upload_mb: int


class _Token(msgspec.Struct):
    id: int
    token: str


class _Account(msgspec.Struct):
    username: str


class _Page(msgspec.Struct, Generic[Body]):
    results: list[Body]
    next: str | None


def make_path(*parts: object) -> str:
    """Join the parts into a path of the API. A name stays one part, whatever it contains."""
    quoted = (quote(str(part), safe="", errors="replace").replace(".", "%2E") for part in parts)
    return "".join(f"{part}/" for part in quoted)


class ApiClient:
    def __init__(self, url: str, token: str = "") -> None:
        if not (token.isascii() and token.isprintable()):
            raise CommandError("That is not a valid token. Copy it again, with no other text.")
        self.url = url
        headers = {"Accept": "application/json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        try:
            self._http = make_http_client(f"{url}/api/v1/", headers=headers, timeout=_TIMEOUT)
        except ProxySettingsError as error:
            raise CommandError(error) from None
        except (httpx.InvalidURL, UnicodeError):
            raise CommandError(f"{url} is not a valid URL.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def sign_in(self, username: str, password: str, machine: str) -> Credentials:
        body = {"username": username, "password": password, "name": machine[:100]}
        token = self._decode(self._send("POST", "tokens/", json=body), _Token)
        return Credentials(self.url, token.token, token.id)

    def revoke_token(self, token_id: int) -> None:
        self._send("DELETE", f"tokens/{token_id}/")

    def fetch_username(self) -> str:
        return self._decode(self._send("GET", "me/"), _Account).username

    def fetch_max_upload_mb(self) -> int:
        try:
            return self._decode(self._send("GET", "limits/"), _Limits).max_upload_mb
        except NotFoundError:
            return DEFAULT_LIMITS.upload_mb  # The arena is of release 0.1.

    def upload(self, fields: dict[str, str], name: str, file: BinaryIO) -> tuple[Version, bool]:
        """Upload a bot, and return its version and whether that version is new."""
        response = self._send("POST", "bots/", data=fields, files={"file": (name, file)})
        return self._decode(response, Version), response.status_code == httpx.codes.CREATED

    def refresh(self, version: Version) -> Version:
        path = make_path("bots", version.bot, "versions", version.number)
        return self._decode(self._send("GET", path), Version)

    def fetch_tournament_statuses(self, version: Version) -> list[TournamentStatus]:
        path = make_path("bots", version.bot, "versions", version.number, "tournaments")
        return self._decode(self._send("GET", path), list[TournamentStatus])

    def fetch(self, path: str, body_type: type[Body]) -> Body:
        return self._decode(self._get(path), body_type)

    def fetch_file(self, path: str) -> bytes:
        return self._get(path).content

    def iterate(self, path: str, item_type: type[Body], **filters: str | int) -> Iterator[Body]:
        """Yield the items of a list. A page is fetched only when its first item is needed."""
        query = httpx.QueryParams({"page_size": _PAGE_SIZE, **filters})
        while True:
            page = self._decode(self._get(path, query), _Page[item_type])  # type: ignore[valid-type]
            yield from page.results
            if page.next is None:
                return
            # Only the query is taken from the link, so that the token never goes to another host.
            query = httpx.URL(page.next).params

    def _get(self, path: str, query: httpx.QueryParams | None = None) -> httpx.Response:
        for _ in range(_MAX_RETRIES):
            try:
                return self._send("GET", path, params=query)
            except RateLimitError as error:
                seconds = error.wait_seconds or _DEFAULT_WAIT_SECONDS
                if seconds > _MAX_WAIT_SECONDS:
                    raise
                print(f"The arena limits requests. Waiting {seconds} s ...", file=sys.stderr)
                time.sleep(seconds)
        return self._send("GET", path, params=query)

    def _send(self, method: str, path: str, **content: Any) -> httpx.Response:
        try:
            response = self._http.request(method, path, **content)
        except CONNECTION_ERRORS as error:
            raise ArenaUnavailableError(
                f"{self.url} cannot be reached ({error or type(error).__name__}). "
                "Check that the URL is right, that the arena is running, and that your proxy "
                "works if you use one."
            ) from None
        if response.status_code == httpx.codes.INSUFFICIENT_STORAGE:
            raise ArenaUnavailableError(
                f"The disk of {self.url} is full. Tell its operator, and try again later."
            )
        if response.is_server_error:
            raise ArenaUnavailableError(
                f"{self.url} had a server error (status {response.status_code}). Try again later."
            )
        if response.status_code == httpx.codes.NOT_FOUND:
            raise NotFoundError(self._describe_error(response))
        if response.status_code == httpx.codes.GONE:
            raise GoneError(self._describe_error(response))
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            wait = response.headers.get("Retry-After", "")
            raise RateLimitError(
                self._describe_error(response), int(wait) if wait.isdecimal() else None
            )
        if not response.is_success:
            raise CommandError(self._describe_error(response))
        return response

    def _decode(self, response: httpx.Response, body_type: type[Body]) -> Body:
        try:
            return msgspec.json.decode(response.content, type=body_type)
        except msgspec.DecodeError:
            raise CommandError(
                f"{self.url} does not look like a Spar arena. Check the URL."
            ) from None

    def _describe_error(self, response: httpx.Response) -> str:
        status = response.status_code
        if response.has_redirect_location:
            # Redirects are not followed, so that a password or token never goes to another host.
            target = response.url.join(response.headers["Location"])
            new_url = f"{target.scheme}://{target.netloc.decode()}"
            return f"{self.url} has moved to {new_url}. Use that URL instead."
        if status == httpx.codes.UNAUTHORIZED and "Authorization" in self._http.headers:
            return f"{self.url} did not accept your token. Run `spar login {self.url}`."
        try:
            errors = msgspec.json.decode(response.content, type=dict[str, str | list[str]])
        except msgspec.DecodeError:
            if status == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
                return "The upload is too large for the arena's web server. Tell its operator."
            if status == httpx.codes.TOO_MANY_REQUESTS:
                return f"{self.url} has had too many requests. Try again later."
            return f"{self.url} does not look like a Spar arena (status {status}). Check the URL."
        errors.pop("candidates", None)  # The message about `entry` names them.
        return " ".join(
            ("" if field in ("detail", "file", "entry", "non_field_errors") else f"{field}: ")
            + (error if isinstance(error, str) else " ".join(error))
            for field, error in errors.items()
        )
