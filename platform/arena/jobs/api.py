"""The job API, which Spar's own workers call with a worker token."""

import logging
import math
import tempfile
from collections.abc import Callable
from functools import wraps

import msgspec
from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_POST

from arena.accounts import tokens
from arena.common.storage import StorageUnavailable, open_file
from arena.jobs import leases, package_index, workers
from arena.jobs.handlers import HANDLERS, MAX_REPORT_BYTES, InvalidResult, JobResult
from arena.jobs.models import Job, Worker, WorkerToken
from matches.worker.protocol import ClaimRequest, DeclineReport, JobAssignment, WorkerInfo

log = logging.getLogger(__name__)

MAX_RESULT_BYTES = 1024**3
MAX_ERROR_BYTES = 4000
MAX_JOB_SECONDS = 1e7
View = Callable[..., HttpResponseBase]


def _error_response(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status)


def _superseded_response() -> JsonResponse:
    return _error_response(409, "This job is already done, or another worker has claimed it.")


def worker_token_required(view: View) -> View:
    """Pass the request's `WorkerToken` to the view, and report an outage as a 503."""

    @csrf_exempt
    @wraps(view)
    def wrapper(request: HttpRequest, **route: object) -> HttpResponseBase:
        try:
            token = workers.find_token(tokens.get_bearer_token(request) or "")
            if token is None:
                return _error_response(
                    401, "The worker token is unknown or revoked. Ask the operator for a new one."
                )
            return view(request, token, **route)
        except (InterfaceError, OperationalError, OSError, StorageUnavailable) as error:
            # After a 503, a worker keeps its result and tries again until the outage ends.
            log.error("%s: %s", request.path, error)
            return _error_response(
                503, "The site cannot use its database or its disk at the moment."
            )
        except msgspec.DecodeError as error:
            return _error_response(
                400, f"The site cannot read the request. Upgrade the worker or the site: {error}"
            )

    return wrapper


def latest_claim_required(view: View) -> View:
    """Pass the `Job` to the view, but only for the worker that made the job's latest claim."""

    @worker_token_required
    @wraps(view)
    def wrapper(
        request: HttpRequest, token: WorkerToken, job: int, attempt: int, **route: object
    ) -> HttpResponseBase:
        claimed = Job.objects.filter(pk=job, attempt=attempt, worker__token=token)
        found = claimed.select_related("worker").first()
        return view(request, found, **route) if found else _superseded_response()

    return wrapper


@require_POST
@worker_token_required
def hello(request: HttpRequest, token: WorkerToken) -> HttpResponse:
    workers.register_worker(token, msgspec.json.decode(request.body, type=WorkerInfo))
    return HttpResponse(status=204)


@require_POST
@worker_token_required
def goodbye(request: HttpRequest, token: WorkerToken) -> HttpResponse:
    info = msgspec.json.decode(request.body, type=WorkerInfo)
    Worker.objects.filter(token=token, name=info.name).update(has_quit=True)
    return HttpResponse(status=204)


@require_POST
@worker_token_required
def claim(request: HttpRequest, token: WorkerToken) -> HttpResponse:
    body = msgspec.json.decode(request.body, type=ClaimRequest)
    worker = workers.register_worker(token, body.worker)
    job = leases.claim(worker, uploads_only=body.uploads_only)
    if job is None:
        return HttpResponse(status=204)
    spec = HANDLERS[job.kind].build_spec(job)
    assignment = JobAssignment(
        job.pk, job.attempt, settings.SPAR_LEASE_SECONDS, job.house_only, spec
    )
    return HttpResponse(msgspec.json.encode(assignment), content_type="application/json")


@require_GET
@latest_claim_required
def download_file(request: HttpRequest, job: Job, digest: str) -> HttpResponseBase:
    name = HANDLERS[job.kind].get_files(job).get(digest)
    if not name:
        return _error_response(404, "This job has no such file.")
    try:
        return FileResponse(open_file(name), content_type="application/octet-stream")
    except FileNotFoundError:
        return _error_response(
            404, f"{name} is missing from the site's files. Restore it from a backup."
        )
    except (PermissionError, IsADirectoryError, NotADirectoryError) as error:
        # This error is permanent. With a 503 the job would stay first in the queue for ever.
        return _error_response(
            404, f"The site cannot read its stored file {name}: {error.strerror}."
        )


@require_POST
@latest_claim_required
def renew(request: HttpRequest, job: Job) -> HttpResponse:
    return HttpResponse(status=204) if leases.renew(job) else _superseded_response()


@require_POST
@latest_claim_required
def hand_back(request: HttpRequest, job: Job) -> HttpResponse:
    leases.hand_back(job)
    return HttpResponse(status=204)


@require_POST
@latest_claim_required
def wait_for_index(request: HttpRequest, job: Job) -> HttpResponse:
    leases.wait_for_index(job)
    return HttpResponse(status=204)


@require_POST
@latest_claim_required
def decline(request: HttpRequest, job: Job) -> HttpResponse:
    try:
        leases.decline(job, msgspec.json.decode(request.read(MAX_REPORT_BYTES), type=DeclineReport))
    except InvalidResult as error:
        return _error_response(422, f"The report is not valid: {error}")
    return HttpResponse(status=204)


@require_POST
@latest_claim_required
def fail(request: HttpRequest, job: Job) -> HttpResponse:
    error = request.read(MAX_ERROR_BYTES).decode(errors="replace").replace("\0", "")
    leases.fail(job, f"The worker {job.worker} reported: {error}")
    return HttpResponse(status=204)


@require_POST
@latest_claim_required
def submit_result(request: HttpRequest, job: Job) -> HttpResponse:
    assert job.worker
    try:
        seconds = float(request.GET["seconds"])
        size = int(request.headers["Content-Length"])
    except (KeyError, ValueError):
        seconds = math.nan
    if not 0 <= seconds < MAX_JOB_SECONDS:
        return _error_response(
            400, "A result needs a `seconds` parameter and a Content-Length header."
        )
    if size > MAX_RESULT_BYTES:
        return _error_response(413, f"A result must be at most {MAX_RESULT_BYTES >> 20} MiB.")
    with tempfile.SpooledTemporaryFile(8 << 20) as body:
        while chunk := request.read(1 << 20):
            body.write(chunk)
        if body.tell() < size:
            # A broken connection does not count as a failure of the job.
            return _error_response(503, "The result was cut off. Send it again.")
        body.seek(0)
        try:
            accepted = leases.accept_result(job, JobResult(body, job.worker, seconds))
        except InvalidResult as error:
            return _error_response(422, f"The result is not valid: {error}")
    return HttpResponse(status=204) if accepted else _superseded_response()


ATTEMPT_PATH = "worker/jobs/<int:job>/<int:attempt>/"
urlpatterns = [
    path("worker/hello/", hello, name="worker-hello"),
    path("worker/goodbye/", goodbye, name="worker-goodbye"),
    path("worker/claim/", claim, name="worker-claim"),
    *package_index.urlpatterns,
    path(ATTEMPT_PATH + "files/<slug:digest>/", download_file, name="worker-file"),
    path(ATTEMPT_PATH + "renew/", renew, name="worker-renew"),
    path(ATTEMPT_PATH + "hand-back/", hand_back, name="worker-hand-back"),
    path(ATTEMPT_PATH + "wait-for-index/", wait_for_index, name="worker-wait-for-index"),
    path(ATTEMPT_PATH + "decline/", decline, name="worker-decline"),
    path(ATTEMPT_PATH + "fail/", fail, name="worker-fail"),
    path(ATTEMPT_PATH + "result/", submit_result, name="worker-result"),
]
