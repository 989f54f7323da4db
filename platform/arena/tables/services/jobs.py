"""The job that runs a table's bots. A table has at most one, and none while it is idle."""

from django.db.models import QuerySet

from arena.bots.models import Version
from arena.jobs import queue
from arena.jobs.models import TABLE_PRIORITY, Job
from arena.tables.models import TABLE_JOB, Table
from arena.tables.services import opponents


def get_jobs(table: Table | None = None) -> QuerySet[Job]:
    jobs = Job.objects.filter(kind=TABLE_JOB)
    return jobs.filter(subject=table.pk) if table else jobs


def get_seated_versions(table_id: int) -> dict[int, Version]:
    """Return the bots that still play at the table, by seat."""
    seats = Table(pk=table_id).seats.filter(stand_in="").exclude(version=None)
    numbers = dict(seats.values_list("number", "version"))
    versions = Version.objects.select_related("bot").in_bulk(numbers.values())
    return {number: versions[pk] for number, pk in numbers.items()}


def get_stand_in(job: Job) -> Version | None:
    """Return the stand-in that the job was queued with, and that its worker can therefore run."""
    versions, pk = Version.objects.with_files().select_related("bot"), job.details.get("stand_in")
    chosen = versions.filter(pk=pk).first() if pk else None
    return chosen or opponents.get_basic_stand_in()


def get_versions(job: Job) -> list[Version]:
    """Return every version that the job may run."""
    stand_in = get_stand_in(job)
    return [*get_seated_versions(job.subject).values(), *([stand_in] if stand_in else [])]


def ensure_job(table: Table) -> bool:
    """Queue the locked table's job unless it has one. Return False if a bot is not built yet."""
    if get_jobs(table).exists():
        return True
    versions = list(get_seated_versions(table.pk).values())
    if stand_in := opponents.choose_stand_in(versions):
        versions.append(stand_in)
    if any(version.is_pending and not version.package for version in versions):
        return False
    queue.build_job(
        TABLE_JOB,
        table.pk,
        needs=[version.needs for version in versions],
        house_only=all(version.bot.house for version in versions),
        priority=TABLE_PRIORITY,
        account_user_id=None,
        details={"stand_in": stand_in.pk if stand_in else None},
    ).save()
    return True
