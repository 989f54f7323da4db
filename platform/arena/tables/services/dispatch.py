"""Answers a worker's poll: renews its tables' leases, tells it their news, and gives it new ones.

Workers poll many times a second while people play, so a poll that finds nothing new only reads.
"""

from datetime import timedelta

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from arena.jobs.handlers import HANDLERS
from arena.jobs.models import Job, Worker, WorkerToken
from arena.tables.models import Table
from arena.tables.services import bot_turns, jobs, store
from matches.tables.messages import HeldTable, TableNews, TablePoll
from matches.worker.protocol import JobAssignment

# People wait while the lease of a dead worker runs out, so it is shorter than other jobs' leases.
MAX_LEASE_SECONDS = 6
POLL_SECONDS = 0.08
# Workers without tables share this interval, so that an idle arena's load does not grow with them.
IDLE_POLL_SECONDS, MAX_IDLE_POLL_SECONDS = 1, 5
# This spreads a rush of new tables over the workers.
CLAIMS_PER_POLL = 2
# A full worker stops the bots of a table that has not moved for this long, if another is waiting.
EVICT_AFTER = timedelta(seconds=10)


def answer_poll(token: WorkerToken, poll: TablePoll) -> TableNews:
    now, lease = timezone.now(), timedelta(seconds=_get_lease_seconds())
    reported = {table.job: table for table in poll.tables}
    columns = ("pk", "attempt", "subject", "state", "lease_until", "worker__token")
    rows = jobs.get_jobs().filter(Q(pk__in=reported) | _is_claimable()).values_list(*columns)
    held: dict[int, HeldTable] = {}
    must_renew = has_waiting = False
    for job, attempt, table_id, state, lease_until, token_id in rows:
        is_running = state == Job.State.RUNNING and token_id == token.pk
        if is_running and job in reported and reported[job].attempt == attempt:
            held[table_id] = reported[job]
            must_renew |= lease_until < now + lease * 2 / 3
        else:
            has_waiting = True
    held_jobs = {table.job for table in held.values()}
    if must_renew:
        running = Job.objects.filter(pk__in=held_jobs, state=Job.State.RUNNING)
        running.update(lease_until=now + lease)

    claimed = []
    if has_waiting and poll.can_claim:
        claimed = _claim_jobs(token, poll.worker, held, set(reported))
    held |= {job.subject: HeldTable(job.pk, job.attempt, 0, 0) for job in claimed}
    versions = Table.objects.filter(pk__in=held).values_list("pk", "version")
    changed = [pk for pk, version in versions if version > held[pk].version] if held else []
    tables = Table.objects.filter(pk__in=changed).prefetch_related("seats") if changed else ()
    return TableNews(
        claimed=[_build_assignment(job) for job in claimed],
        updates={held[t.pk].job: bot_turns.build_update(t, held[t.pk].position) for t in tables},
        ended=sorted(reported.keys() - held_jobs),
        poll_seconds=POLL_SECONDS if held else _get_idle_poll_seconds(),
    )


def release_if_idle(table_id: int, idle_for: timedelta) -> bool:
    """Delete the table's job if it waits for people. Its next move queues a new job."""
    with store.change(table_id) as change:
        table = change.table
        is_idle = not table.bot_due and table.updated_at < timezone.now() - idle_for
        return is_idle and bool(jobs.get_jobs(table).delete()[0])


def _claim_jobs(
    token: WorkerToken, name: str, held: dict[int, HeldTable], reported: set[int]
) -> list[Job]:
    worker = Worker.objects.filter(token=token, name=name).first()
    if worker is None:
        return []
    waiting = jobs.get_jobs().filter(_is_claimable()).exclude(pk__in=reported)
    room = worker.slots * settings.SPAR_TABLES_PER_CORE - len(held)
    claimed: list[Job] = []
    for job in waiting.order_by("sort_key"):
        if len(claimed) == CLAIMS_PER_POLL:
            break
        if worker.can_run(job.needs, job.house_only, job.kind):
            if len(claimed) >= room:
                _make_room(held)
                break
            if _claim(waiting.filter(pk=job.pk, attempt=job.attempt), worker):
                job.attempt += 1
                claimed.append(job)
    return claimed


def _claim(job: QuerySet[Job], worker: Worker) -> bool:
    lease_until = timezone.now() + timedelta(seconds=_get_lease_seconds())
    return bool(
        job.update(
            state=Job.State.RUNNING,
            worker=worker,
            lease_until=lease_until,
            attempt=F("attempt") + 1,
        )
    )


def _make_room(held: dict[int, HeldTable]) -> None:
    idle = Table.objects.filter(
        pk__in=held, bot_due=False, updated_at__lt=timezone.now() - EVICT_AFTER
    )
    if table_id := idle.order_by("updated_at").values_list("pk", flat=True).first():
        release_if_idle(table_id, EVICT_AFTER)


def _is_claimable() -> Q:
    now = timezone.now()
    is_waiting = Q(state=Job.State.WAITING, not_before__lte=now)
    return Q(paused=False) & (is_waiting | Q(state=Job.State.RUNNING, lease_until__lt=now))


def _build_assignment(job: Job) -> JobAssignment:
    spec = HANDLERS[job.kind].build_spec(job)
    return JobAssignment(job.pk, job.attempt, _get_lease_seconds(), job.house_only, spec)


def _get_lease_seconds() -> float:
    return min(settings.SPAR_LEASE_SECONDS, MAX_LEASE_SECONDS)


def _get_idle_poll_seconds() -> float:
    workers = max(1, Worker.objects.connected().count())
    return min(IDLE_POLL_SECONDS * workers, MAX_IDLE_POLL_SECONDS)
