"""What the scheduler does for tables: turn timers, idle and stuck jobs, and old games."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from arena.bots.models import Version
from arena.jobs.models import Job, Worker
from arena.tables.models import TABLE_JOB, Seat, Table
from arena.tables.services import dispatch, jobs, opponents, play, seating, store
from matches.house_bots import EXPERT_BOT

# A table's bots are stopped when it has waited this long for a person.
STOP_BOTS_AFTER = timedelta(minutes=2)
# People are told when their table has waited this long for a worker.
EXPLAIN_AFTER = timedelta(seconds=3)
# They are also told when a worker has it, but takes this long. It may have to build a bot.
SLOW_AFTER = timedelta(seconds=10)
# A bot that none of the connected workers can run is replaced after this long.
REPLACE_AFTER = timedelta(seconds=20)
DELETE_BATCH_SIZE = 20

NO_WORKER_MESSAGE = (
    "No worker that can run the bots is connected. "
    "The game is saved, and goes on when one connects."
)
BUILDING_MESSAGE = "This arena is new. The game begins when a worker has built the house bots."
SLOW_MESSAGE = "A bot is slow to start or to answer. The game will go on by itself."
BUSY_MESSAGE = "The bots are waiting for a worker. The game is saved, and will go on by itself."


def advance_tables() -> bool:
    """Do what is due, and return whether more can become due without a change in the database."""
    now = timezone.now()
    waits = Table.objects.filter(Q(bot_due=True) | Q(deadline__isnull=False), state="playing")
    for pk in waits.filter(deadline__lte=now).values_list("pk", flat=True):
        play.end_overdue_turn(pk)
    if stuck := list(waits.filter(bot_due=True, updated_at__lt=now - EXPLAIN_AFTER)):
        workers = [each for each in Worker.objects.connected() if TABLE_JOB in each.kinds]
        for table in stuck:
            if workers or table.worker_problem != NO_WORKER_MESSAGE:
                _help_stuck_table(table, workers)
    with_jobs = Table.objects.filter(pk__in=jobs.get_jobs().values("subject"))
    idle = with_jobs.filter(bot_due=False, updated_at__lt=now - STOP_BOTS_AFTER)
    for pk in idle.values_list("pk", flat=True):
        dispatch.release_if_idle(pk, STOP_BOTS_AFTER)
    return waits.exists()


def _help_stuck_table(table: Table, workers: list[Worker]) -> None:
    """Tell the people why the bots do not answer, and replace bots that cannot be run."""
    job, now = jobs.get_jobs(table).first(), timezone.now()
    problem = ""
    if any(map(_has_no_files, jobs.get_seated_versions(table.pk).values())):
        _replace_bots(table, _has_no_files)
    elif job is None:
        with store.change(table.pk) as change:
            if change.table.bot_due and not jobs.ensure_job(change.table):
                problem = BUILDING_MESSAGE
    elif job.state == Job.State.FAILED:
        # People cannot wait for the operator, and any of the bots may be the cause.
        _replace_bots(table, lambda _version: True)
    elif not (job.state == Job.State.RUNNING and job.lease_until and job.lease_until > now):
        can_run = any(each.can_run(job.needs, job.house_only, job.kind) for each in workers)
        problem = BUSY_MESSAGE if can_run else NO_WORKER_MESSAGE
        if workers and not can_run and table.updated_at < now - REPLACE_AFTER:
            seated = jobs.get_seated_versions(table.pk).values()
            _replace_bots(table, _find_unrunnable(workers, set(seated)).__contains__)
    elif table.updated_at < now - SLOW_AFTER:
        problem = SLOW_MESSAGE
    if problem != table.worker_problem:
        unchanged = Table.objects.filter(pk=table.pk, version=table.version)
        unchanged.update(worker_problem=problem, version=F("version") + 1)


def _has_no_files(version: Version) -> bool:
    return not (version.package or version.is_pending)


def _find_unrunnable(workers: list[Worker], versions: set[Version]) -> set[Version]:
    """Return the bots that no worker can run, and the expert if none can run it with the rest."""

    def can_run(*together: Version) -> bool:
        return any(opponents.can_run(worker, together) for worker in workers)

    runnable = set(filter(can_run, versions))
    if not can_run(*runnable):
        runnable = {version for version in runnable if version.bot.name != EXPERT_BOT}
    return versions - runnable


def _replace_bots(table: Table, cannot_play: Callable[[Version], bool]) -> None:
    """Give the stand-in the seats of the bots that cannot play, and queue a job for the others."""
    with store.change(table.pk) as change:
        if change.table.bot_due:
            for number, version in jobs.get_seated_versions(table.pk).items():
                if cannot_play(version):
                    change.set_stand_in(change.seats[number], Seat.StandIn.UNAVAILABLE)
            jobs.get_jobs(table).delete()
            jobs.ensure_job(change.table)
            change.save()


def delete_expired_tables() -> None:
    """Abandon games that nobody plays, and delete old games and logs as those of matches are."""
    now = timezone.now()

    def older_than(days: int) -> Q:
        return Q(updated_at__lt=now - timedelta(days=days))

    seating.abandon(Table.objects.filter(older_than(settings.SPAR_TABLE_IDLE_DAYS)))
    over = Table.objects.exclude(state__in=Table.UNFINISHED_STATES)
    if days := settings.SPAR_KEEP_LOGS_DAYS:
        Seat.objects.filter(table__in=over.filter(older_than(days))).exclude(log="").update(log="")
    if days := settings.SPAR_KEEP_REPLAYS_DAYS:
        _delete_tables(over.filter(older_than(days)))
    # An abandoned game has no replay, so only a fault's report is a reason to keep it.
    abandoned = over.filter(older_than(settings.SPAR_TABLE_IDLE_DAYS), state=Table.State.ABANDONED)
    _delete_tables(abandoned.exclude(seats__stand_in=Seat.StandIn.FAULT))


def _delete_tables(tables: QuerySet[Table]) -> None:
    # Small batches keep each hold on SQLite's write lock short.
    while batch := list(tables.values_list("pk", flat=True)[:DELETE_BATCH_SIZE]):
        jobs.get_jobs().filter(subject__in=batch).delete()
        Table.objects.filter(pk__in=batch).delete()
