"""The worker's side of the job API."""

import logging
import time
from collections.abc import Callable
from typing import IO

import httpx
import msgspec

from matches.worker.protocol import ClaimRequest, JobAssignment, WorkerInfo

log = logging.getLogger(__name__)


class SiteUnavailable(Exception):
    """The site cannot be reached, or cannot answer just now. Trying again may help."""


class SiteInternalError(SiteUnavailable):
    """The site itself answered with an error, which this very request may have caused."""


class JobSuperseded(Exception):
    """The job is done, cancelled or with another worker. This answer is final."""


class RequestRefused(Exception):
    """The site will not have this. The message says why."""


class SiteClient:
    def __init__(self, url: str, token: str, transport: httpx.BaseTransport | None = None) -> None:
        self.url = url.rstrip("/")
        self._http = httpx.Client(
            base_url=f"{self.url}/api/v1/worker/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(60, connect=5),
            transport=transport,
            # A proxy set for the shell would otherwise get the embedded worker's calls too.
            trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost", "::1"),
        )

    def hello(self, presence: WorkerInfo) -> None:
        self._post("hello/", msgspec.json.encode(presence))

    def goodbye(self, presence: WorkerInfo) -> None:
        self._post("goodbye/", msgspec.json.encode(presence), timeout=2)

    def claim(self, presence: WorkerInfo, *, uploads_only: bool) -> JobAssignment | None:
        body = msgspec.json.encode(ClaimRequest(presence, uploads_only))
        # Longer than the site waits for its database, or it could lease a job to nobody.
        answer = self._post("claim/", body, timeout=150)
        return msgspec.json.decode(answer.content, type=JobAssignment) if answer.content else None

    def fetch(self, held: JobAssignment, digest: str, into: IO[bytes]) -> None:
        try:
            with self._http.stream("GET", _route(held, f"files/{digest}")) as answer:
                _judge(answer)
                into.writelines(answer.iter_bytes())
        except httpx.HTTPError as error:
            raise SiteUnavailable(f"{self.url} does not answer: {error}") from error

    def renew(self, held: JobAssignment) -> None:
        self._post(_route(held, "renew"), timeout=held.lease_seconds / 3)

    def hand_back(self, held: JobAssignment) -> None:
        self._post(_route(held, "hand-back"), timeout=2)

    def fail(self, held: JobAssignment, error: str) -> None:
        self._post(_route(held, "fail"), error.encode(errors="replace"))

    def deliver(self, held: JobAssignment, result: IO[bytes], seconds: float) -> None:
        result.seek(0)
        self._post(f"{_route(held, 'result')}?seconds={seconds:.3f}", result)

    def close(self) -> None:
        self._http.close()

    def _post(
        self, route: str, body: bytes | IO[bytes] = b"", timeout: float = 60
    ) -> httpx.Response:
        try:
            answer = self._http.post(
                route, content=body, timeout=httpx.Timeout(timeout, connect=min(timeout, 5))
            )
        except httpx.HTTPError as error:
            raise SiteUnavailable(f"{self.url} does not answer: {error}") from error
        _judge(answer)
        return answer


def retry_with_backoff(call: Callable[[], None], give_up: Callable[[], bool]) -> None:
    """Repeat a call until the site answers it.

    An outage may last any time. An error of the site's own is only borne for a few minutes,
    since it may be this call that causes it.
    """
    pause, errors = 0.1, 0
    while True:
        try:
            return call()
        except SiteUnavailable as trouble:
            errors += isinstance(trouble, SiteInternalError)
            if errors > 60:
                raise RequestRefused(str(trouble)) from trouble
            if give_up():
                raise
            log.debug("%s", trouble)
        time.sleep(pause)
        pause = min(2 * pause, 2)


def _route(held: JobAssignment, action: str) -> str:
    return f"jobs/{held.job}/{held.attempt}/{action}/"


def _judge(answer: httpx.Response) -> None:
    if answer.is_success:
        return
    answer.read()
    try:
        detail = str(answer.json()["detail"])
    except (ValueError, KeyError, TypeError):
        detail = f"{answer.url.host} answered {answer.status_code} {answer.reason_phrase}."
        if answer.status_code < 500:
            detail += " Is this the site's address, as its SPAR_URL setting has it?"
    if answer.status_code == 409:
        raise JobSuperseded(detail)
    if answer.status_code == 500:
        raise SiteInternalError(detail)
    if answer.is_server_error or answer.status_code in (408, 429):
        raise SiteUnavailable(detail)
    raise RequestRefused(detail)
