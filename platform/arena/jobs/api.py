"""The job API. It is for Spar's own workers, which prove themselves with a worker token."""

import logging
import math
import tempfile
from collections.abc import Callable
from functools import wraps

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import InterfaceError, OperationalError
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_POST

from arena.accounts import tokens
from arena.jobs import leases, workers
from arena.jobs.handlers import HANDLERS, InvalidResult, JobResult
from arena.jobs.models import Job, Worker, WorkerToken
from matches.worker.protocol import ClaimRequest, JobAssignment, WorkerInfo

log = logging.getLogger(__name__)

MAX_RESULT_BYTES = 1024**3
MAX_ERROR_BYTES = 4000
View = Callable[..., HttpResponseBase]


def _say(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status)


def _superseded() -> JsonResponse:
    return _say(409, "This job is done, or has gone to another worker.")


def for_workers(view: View) -> View:
    @csrf_exempt
    @wraps(view)
    def guarded(request: HttpRequest, **route: object) -> HttpResponseBase:
        try:
            token = workers.find_token(tokens.get_bearer_token(request) or "")
            if token is None:
                return _say(401, "The worker token is unknown or revoked. Ask for a new one.")
            return view(request, token, **route)
        except (InterfaceError, OperationalError, OSError) as error:
            # An outage, which a worker waits out for as long as it lasts, keeping its result.
            log.error("%s: %s", request.path, error)
            return _say(503, "The site cannot use its database or its disk just now.")
        except msgspec.DecodeError as error:
            return _say(400, f"The site cannot read this, so one side needs upgrading: {error}")

    return guarded


def for_holder(view: View) -> View:
    """Only the worker that made a job's latest claim may act on it."""

    @for_workers
    @wraps(view)
    def guarded(
        request: HttpRequest, token: WorkerToken, job: int, attempt: int, **route: object
    ) -> HttpResponseBase:
        held = Job.objects.filter(pk=job, attempt=attempt, worker__token=token)
        found = held.select_related("worker").first()
        return view(request, found, **route) if found else _superseded()

    return guarded


@require_POST
@for_workers
def hello(request: HttpRequest, token: WorkerToken) -> HttpResponse:
    workers.register_worker(token, msgspec.json.decode(request.body, type=WorkerInfo))
    return HttpResponse(status=204)


@require_POST
@for_workers
def goodbye(request: HttpRequest, token: WorkerToken) -> HttpResponse:
    presence = msgspec.json.decode(request.body, type=WorkerInfo)
    Worker.objects.filter(token=token, name=presence.name).update(left=True)
    return HttpResponse(status=204)


@require_POST
@for_workers
def claim(request: HttpRequest, token: WorkerToken) -> HttpResponse:
    asked = msgspec.json.decode(request.body, type=ClaimRequest)
    job = leases.claim(
        workers.register_worker(token, asked.worker), uploads_only=asked.uploads_only
    )
    if job is None:
        return HttpResponse(status=204)
    order = HANDLERS[job.kind].build_spec(job)
    assignment = JobAssignment(
        job.pk, job.attempt, settings.SPAR_LEASE_SECONDS, job.house_only, order
    )
    return HttpResponse(msgspec.json.encode(assignment), content_type="application/json")


@require_GET
@for_holder
def file(request: HttpRequest, job: Job, digest: str) -> HttpResponseBase:
    name = HANDLERS[job.kind].get_files(job).get(digest)
    if not name:
        return _say(404, "This job has no such file.")
    try:
        return FileResponse(default_storage.open(name), content_type="application/octet-stream")
    except FileNotFoundError:
        return _say(404, f"{name} is missing from the site's files. Restore it from a backup.")
    except (PermissionError, IsADirectoryError, NotADirectoryError) as error:
        # Unlike an outage this does not pass, and the job would stay first in line for ever.
        return _say(404, f"The site cannot read {name} among its files: {error.strerror}.")


@require_POST
@for_holder
def renew(request: HttpRequest, job: Job) -> HttpResponse:
    return HttpResponse(status=204) if leases.renew(job) else _superseded()


@require_POST
@for_holder
def hand_back(request: HttpRequest, job: Job) -> HttpResponse:
    leases.hand_back(job)
    return HttpResponse(status=204)


@require_POST
@for_holder
def fail(request: HttpRequest, job: Job) -> HttpResponse:
    error = request.read(MAX_ERROR_BYTES).decode(errors="replace").replace("\0", "")
    leases.fail(job, f"On {job.worker}: {error}")
    return HttpResponse(status=204)


@require_POST
@for_holder
def result(request: HttpRequest, job: Job) -> HttpResponse:
    assert job.worker
    try:
        seconds = float(request.GET["seconds"])
        size = int(request.headers["Content-Length"])
    except (KeyError, ValueError):
        seconds = math.nan
    if not 0 <= seconds < 1e7:
        return _say(400, "A result needs its `seconds` and its Content-Length.")
    if size > MAX_RESULT_BYTES:
        return _say(413, f"A result may be {MAX_RESULT_BYTES >> 20} MiB at most.")
    with tempfile.SpooledTemporaryFile(8 << 20) as body:
        while chunk := request.read(1 << 20):
            body.write(chunk)
        if body.tell() < size:
            # A broken connection says nothing against the job.
            return _say(503, "The result was cut off. Send it again.")
        body.seek(0)
        try:
            taken = leases.accept_result(job, JobResult(body, job.worker, seconds))
        except InvalidResult as error:
            return _say(422, f"The result does not hold: {error}")
    return HttpResponse(status=204) if taken else _superseded()


HELD = "worker/jobs/<int:job>/<int:attempt>/"
urlpatterns = [
    path("worker/hello/", hello, name="worker-hello"),
    path("worker/goodbye/", goodbye, name="worker-goodbye"),
    path("worker/claim/", claim, name="worker-claim"),
    path(HELD + "files/<slug:digest>/", file, name="worker-file"),
    path(HELD + "renew/", renew, name="worker-renew"),
    path(HELD + "hand-back/", hand_back, name="worker-hand-back"),
    path(HELD + "fail/", fail, name="worker-fail"),
    path(HELD + "result/", result, name="worker-result"),
]
