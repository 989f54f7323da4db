"""The part of the job API that serves live tables."""

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.http import require_POST

from arena.jobs import leases
from arena.jobs.api import ATTEMPT_PATH, latest_claim_required, worker_token_required
from arena.jobs.handlers import MAX_REPORT_BYTES, InvalidResult
from arena.jobs.models import Job, WorkerToken
from arena.tables.models import TABLE_JOB
from arena.tables.services import bot_turns, dispatch
from matches.tables.messages import TablePoll, TableReport


@require_POST
@worker_token_required
def poll_tables(request: HttpRequest, token: WorkerToken) -> HttpResponse:
    poll = msgspec.json.decode(request.body, type=TablePoll)
    return _encode(dispatch.answer_poll(token, poll))


@require_POST
@latest_claim_required
def report_table(request: HttpRequest, job: Job) -> HttpResponse:
    if job.kind != TABLE_JOB:
        return JsonResponse({"detail": "This job is not for a table."}, status=404)
    report = msgspec.json.decode(request.read(MAX_REPORT_BYTES), type=TableReport)
    try:
        table = bot_turns.accept_report(job.subject, report)
    except InvalidResult as error:
        leases.fail(job, f"The report from {job.worker} was rejected: {error}")
        return JsonResponse({"detail": f"The report is not valid: {error}"}, status=422)
    if report.is_last and table.is_over:
        job.delete()
    return _encode(bot_turns.build_update(table, report.position))


def _encode(message: msgspec.Struct) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(message), content_type="application/json")


urlpatterns = [
    path("worker/tables/", poll_tables, name="worker-tables"),
    path(ATTEMPT_PATH + "table/", report_table, name="worker-table"),
]
