"""The handler of table jobs. Their moves arrive through `worker_api`, and not as one result."""

from collections.abc import Callable

from arena.bots import environments
from arena.bots.job_handlers import BotJobHandler
from arena.bots.models import Version
from arena.jobs.handlers import InvalidResult, JobResult
from arena.jobs.models import Job
from arena.tables.models import TABLE_JOB, Table
from arena.tables.services import jobs
from matches.worker.protocol import PackagedBot, TableJobSpec


class TableJobHandler(BotJobHandler):
    name = TABLE_JOB

    def get_versions(self, job: Job) -> list[Version]:
        return jobs.get_versions(job)

    def build_spec(self, job: Job) -> TableJobSpec:
        table, seated = Table.objects.get(pk=job.subject), jobs.get_seated_versions(job.subject)
        return TableJobSpec(
            bots=[_package(seated.get(seat), table) for seat in range(table.rules.seats)],
            stand_in=_package(jobs.get_stand_in(job), table),
            rules=table.rule_options,
            clock=table.clock,
            limits=table.limits,
            seed=table.seed,
            board=table.board,
            last_round=table.deal_round,
        )

    def describe(self, job: Job) -> str:
        return f"The bots of live table {job.subject}"

    def validate_result(self, job: Job, result: JobResult) -> Callable[[], None]:
        raise InvalidResult("a table job reports its moves one by one, and has no result")


def _package(version: Version | None, table: Table) -> PackagedBot | None:
    if version is None:
        return None
    origin = environments.get_origin(version, table.limits)
    return PackagedBot(version.bot.name, version.package_digest, origin)
