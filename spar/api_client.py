"""The public API, as far as the command line uses it."""

from typing import Any, BinaryIO, Self, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from matches.packages import Checklist
from spar.credentials import Credentials
from spar.errors import Failure

Answer = TypeVar("Answer")

# Unpacking the largest upload happens within the request.
_TIMEOUT = httpx.Timeout(120, connect=15)


class Unreachable(Failure):
    """The arena is down or restarting, and may answer if asked again."""


class Version(msgspec.Struct):
    bot: str
    number: int
    state: str
    page: str
    queue_position: int | None = None
    obstacle: str = ""
    build_log: str | None = None
    checklist: Checklist | None = None


class _Token(msgspec.Struct):
    id: int
    token: str


class _Account(msgspec.Struct):
    username: str


class Arena:
    def __init__(self, url: str, token: str = "") -> None:
        if not (token.isascii() and token.isprintable()):
            raise Failure("That is not a token. Copy it again, whole and by itself.")
        self.url = url
        headers = {"Accept": "application/json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        try:
            self._http = httpx.Client(base_url=f"{url}/api/v1/", headers=headers, timeout=_TIMEOUT)
        except (httpx.InvalidURL, UnicodeError):
            raise Failure(f"{url} is not an arena's address.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def sign_in(self, username: str, password: str, machine: str) -> Credentials:
        given = {"username": username, "password": password, "name": machine[:100]}
        made = self._read(self._send("POST", "tokens/", json=given), _Token)
        return Credentials(self.url, made.token, made.id)

    def revoke(self, token_id: int) -> None:
        self._send("DELETE", f"tokens/{token_id}/")

    def username(self) -> str:
        return self._read(self._send("GET", "me/"), _Account).username

    def upload(self, fields: dict[str, str], name: str, file: BinaryIO) -> tuple[Version, bool]:
        """The version, and whether it is new."""
        response = self._send("POST", "bots/", data=fields, files={"file": (name, file)})
        return self._read(response, Version), response.status_code == httpx.codes.CREATED

    def refreshed(self, version: Version) -> Version:
        path = f"bots/{quote(version.bot, safe='')}/versions/{version.number}/"
        return self._read(self._send("GET", path), Version)

    def _send(self, method: str, path: str, **content: Any) -> httpx.Response:
        try:
            response = self._http.request(method, path, **content)
        except httpx.RequestError as error:
            raise Unreachable(
                f"{self.url} does not answer ({error or type(error).__name__}). "
                "Check the address, and that the arena is running."
            ) from None
        if response.is_server_error:
            raise Unreachable(f"{self.url} is in trouble ({response.status_code}). Try again soon.")
        if not response.is_success:
            raise Failure(self._refusal(response))
        return response

    def _read(self, response: httpx.Response, shape: type[Answer]) -> Answer:
        try:
            return msgspec.json.decode(response.content, type=shape)
        except msgspec.DecodeError:
            raise Failure(f"{self.url} does not answer as a Spar arena does.") from None

    def _refusal(self, response: httpx.Response) -> str:
        status = response.status_code
        if response.has_redirect_location:
            # Not followed, so that a password or a token goes only where its owner sent it.
            target = response.url.join(response.headers["Location"])
            return f"{self.url} has moved to {target.scheme}://{target.netloc.decode()}. Use that."
        if status == httpx.codes.UNAUTHORIZED and "Authorization" in self._http.headers:
            return f"{self.url} does not know this token. Run `spar login {self.url}`."
        try:
            reasons = msgspec.json.decode(response.content, type=dict[str, str | list[str]])
        except msgspec.DecodeError:
            if status == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
                return "The upload is too large for the arena's web server. Tell its operator."
            return f"{self.url} does not answer as a Spar arena does (status {status})."
        return " ".join(
            ("" if field in ("detail", "file", "non_field_errors") else f"{field}: ")
            + (reason if isinstance(reason, str) else " ".join(reason))
            for field, reason in reasons.items()
        )
