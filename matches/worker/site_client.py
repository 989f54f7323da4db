"""The worker's HTTP client for the site's job API."""

import logging
import time
from collections.abc import Callable
from typing import IO, TypeVar

import httpx
import msgspec

from matches.http_client import CONNECTION_ERRORS, make_http_client
from matches.tables.messages import TableNews, TablePoll, TableReport, TableUpdate
from matches.worker.protocol import ClaimRequest, DeclineReport, JobAssignment, WorkerInfo

log = logging.getLogger(__name__)

T = TypeVar("T")

FIRST_RETRY_SECONDS = 0.1
MAX_RETRY_SECONDS = 2
MAX_INTERNAL_ERRORS = 60
# This is longer than the site waits for its database. If the worker gave up first, the site could
# still lease it a job, which nobody would run.
CLAIM_TIMEOUT_SECONDS = 150
# A stopping worker makes two requests in turn, and `spar up` gives it 15 seconds.
SHUTDOWN_TIMEOUT_SECONDS = 6
# People are waiting, so a request on a dead connection is soon repeated.
TABLE_TIMEOUT_SECONDS = 10


class SiteUnavailable(Exception):
    """The site cannot be reached or cannot answer at the moment. A retry may succeed."""


class SiteInternalError(SiteUnavailable):
    """The site answered with status 500. The request itself may be the cause."""


class JobSuperseded(Exception):
    """The job is finished, was cancelled or has gone to another worker. Do not retry."""


class RequestRefused(Exception):
    """The site refused the request, for the reason in the message. Do not retry."""


class SiteClient:
    def __init__(self, url: str, token: str, transport: httpx.BaseTransport | None = None) -> None:
        self.url = url.rstrip("/")
        index = httpx.URL(f"{self.url}/api/v1/worker/packages/")
        self.package_index = str(index.copy_with(username="worker", password=token))
        self._http = make_http_client(
            f"{self.url}/api/v1/worker/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(60, connect=5),
            transport=transport,
        )

    def send_heartbeat(self, info: WorkerInfo) -> None:
        """Register this worker with the site, or tell the site that it is still running."""
        self._post("hello/", msgspec.json.encode(info))

    def send_goodbye(self, info: WorkerInfo) -> None:
        self._post("goodbye/", msgspec.json.encode(info), timeout=SHUTDOWN_TIMEOUT_SECONDS)

    def claim_job(self, info: WorkerInfo, *, uploads_only: bool) -> JobAssignment | None:
        """Return the next job for this worker, or None if there is none."""
        request = msgspec.json.encode(ClaimRequest(info, uploads_only))
        body = self._post("claim/", request, timeout=CLAIM_TIMEOUT_SECONDS).content
        return msgspec.json.decode(body, type=JobAssignment) if body else None

    def download_file(self, assignment: JobAssignment, digest: str, file: IO[bytes]) -> None:
        try:
            with self._http.stream("GET", _make_path(assignment, f"files/{digest}")) as response:
                _raise_for_status(response)
                file.writelines(response.iter_bytes())
        except CONNECTION_ERRORS as error:
            raise SiteUnavailable(f"{self.url} does not answer: {error}") from error

    def renew_lease(self, assignment: JobAssignment) -> None:
        self._post(_make_path(assignment, "renew"), timeout=assignment.lease_seconds / 3)

    def hand_back(self, assignment: JobAssignment) -> None:
        """Return a job to the queue. This does not count as a failed attempt."""
        self._post(_make_path(assignment, "hand-back"), timeout=SHUTDOWN_TIMEOUT_SECONDS)

    def wait_for_index(self, assignment: JobAssignment) -> None:
        """Return a job that needs the package index, to be tried again a little later."""
        self._post(_make_path(assignment, "wait-for-index"))

    def decline(self, assignment: JobAssignment, report: DeclineReport) -> None:
        """Leave a job to workers with another environment. This is not a failed attempt either."""
        self._post(_make_path(assignment, "decline"), msgspec.json.encode(report))

    def report_failure(self, assignment: JobAssignment, error: str) -> None:
        self._post(_make_path(assignment, "fail"), error.encode(errors="replace"))

    def send_result(self, assignment: JobAssignment, result: IO[bytes], seconds: float) -> None:
        result.seek(0)
        self._post(f"{_make_path(assignment, 'result')}?seconds={seconds:.3f}", result)

    def poll_tables(self, poll: TablePoll) -> TableNews:
        response = self._post("tables/", msgspec.json.encode(poll), timeout=TABLE_TIMEOUT_SECONDS)
        return msgspec.json.decode(response.content, type=TableNews)

    def report_table(self, assignment: JobAssignment, report: TableReport) -> TableUpdate:
        path, body = _make_path(assignment, "table"), msgspec.json.encode(report)
        response = self._post(path, body, timeout=TABLE_TIMEOUT_SECONDS)
        return msgspec.json.decode(response.content, type=TableUpdate)

    def close(self) -> None:
        self._http.close()

    def _post(
        self, path: str, body: bytes | IO[bytes] = b"", timeout: float = 60
    ) -> httpx.Response:
        try:
            response = self._http.post(
                path, content=body, timeout=httpx.Timeout(timeout, connect=min(timeout, 5))
            )
        except CONNECTION_ERRORS as error:
            raise SiteUnavailable(f"{self.url} does not answer: {error}") from error
        _raise_for_status(response)
        return response


def retry_with_backoff(request: Callable[[], T], should_give_up: Callable[[], bool]) -> T:
    """Repeat a request until the site accepts it, with exponential backoff.

    An outage is retried for as long as it lasts. Status 500 is retried for only about two minutes,
    because this request may be its cause.
    """
    delay, internal_errors = FIRST_RETRY_SECONDS, 0
    while True:
        try:
            return request()
        except SiteUnavailable as error:
            internal_errors += isinstance(error, SiteInternalError)
            if internal_errors > MAX_INTERNAL_ERRORS:
                raise RequestRefused(str(error)) from error
            if should_give_up():
                raise
            log.debug("%s", error)
        time.sleep(delay)
        delay = min(2 * delay, MAX_RETRY_SECONDS)


def _make_path(assignment: JobAssignment, action: str) -> str:
    return f"jobs/{assignment.job}/{assignment.attempt}/{action}/"


def _raise_for_status(response: httpx.Response) -> None:
    if response.is_success:
        return
    response.read()
    try:
        detail = str(response.json()["detail"])
    except (ValueError, KeyError, TypeError):
        detail = f"{response.url.host} answered {response.status_code} {response.reason_phrase}."
        if response.status_code < 500:
            detail += " Check that the worker uses the URL that is in the site's SPAR_URL setting."
    if response.status_code == 409:
        raise JobSuperseded(detail)
    if response.status_code == 500:
        raise SiteInternalError(detail)
    if response.is_server_error or response.status_code in (408, 429):
        raise SiteUnavailable(detail)
    raise RequestRefused(detail)
