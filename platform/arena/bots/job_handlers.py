"""Builds and checks as jobs: what a worker is told, and what its answer does."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from django.core.files import File

from arena.bots import checks, versions
from arena.bots.models import Bot, Check, Version
from arena.jobs.handlers import InvalidResult, JobHandler, JobResult
from arena.jobs.models import Job
from matches.packages import Checklist
from matches.worker.protocol import BuildJobSpec, BuildReport, CheckJobSpec

MAX_REPORT_BYTES = 2 << 20
T = TypeVar("T")


class BuildJobHandler(JobHandler):
    name = versions.BUILD_JOB

    def build_spec(self, job: Job) -> BuildJobSpec:
        return BuildJobSpec(source=self._version(job).digest)

    def get_files(self, job: Job) -> dict[str, str]:
        version = self._version(job)
        return {version.digest: str(version.source)}

    def describe(self, job: Job) -> str:
        return f"Build of {self._version(job)}"

    def validate_result(self, job: Job, delivery: JobResult) -> Callable[[], None]:
        built = _read_report(delivery, BuildReport)
        stored, digest = self._store_package(delivery) if built.ok else ("", "")

        def take() -> None:
            Bot.lock(self._version(job).bot_id)
            version = self._version(job)
            version.build_log = _without_nul(built.log)
            waiting = version.checks.filter(state=Check.State.WAITING)
            if not built.ok:
                version.save(update_fields=["build_log"])
                waiting.update(state=Check.State.FAILED)
                checks.finish_version(version, passed=False)
                return
            version.package, version.package_digest = stored, digest
            version.state = Version.State.CHECKING
            if built.compiled:
                version.needs = f"{version.language} {delivery.worker.machine}"
            version.save(update_fields=["build_log", "package", "package_digest", "state", "needs"])
            for check in waiting:
                checks.enqueue(check, version, job)

        return take

    def _version(self, job: Job) -> Version:
        return Version.objects.select_related("bot").get(pk=job.subject)

    def _store_package(self, delivery: JobResult) -> tuple[str, str]:
        with tempfile.TemporaryFile() as packed:
            shutil.copyfileobj(delivery.body, packed)
            if not packed.tell():
                raise InvalidResult("the build went well, but no bot came with it")
            packed.seek(0)
            digest = hashlib.file_digest(packed, "sha256").hexdigest()
            return delivery.store(f"packages/{digest[:32]}.zip", File(packed)), digest


class CheckJobHandler(JobHandler):
    name = checks.CHECK_JOB

    def build_spec(self, job: Job) -> CheckJobSpec:
        check = self._check(job)
        return CheckJobSpec(check.version.package_digest, check.rule_options, check.clock)

    def get_files(self, job: Job) -> dict[str, str]:
        version = self._check(job).version
        return {version.package_digest: str(version.package)}

    def describe(self, job: Job) -> str:
        return f"Check of {self._check(job).version}"

    def validate_result(self, job: Job, delivery: JobResult) -> Callable[[], None]:
        checklist = _read_report(delivery, Checklist)

        def take() -> None:
            Bot.lock(self._check(job).version.bot_id)
            check = self._check(job)
            check.state = Check.State.PASSED if checklist.ok else Check.State.FAILED
            check.report = _without_nul(msgspec.to_builtins(checklist))
            check.seconds_per_game = checklist.seconds_per_game
            check.save(update_fields=["state", "report", "seconds_per_game"])
            if check.is_initial:
                checks.finish_version(check.version, passed=checklist.ok)

        return take

    def _check(self, job: Job) -> Check:
        return Check.objects.select_related("version__bot").get(pk=job.subject)


def _read_report(delivery: JobResult, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(delivery.body.readline(MAX_REPORT_BYTES), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InvalidResult(f"its report cannot be read: {error}") from error


def _without_nul(value: Any) -> Any:
    """A bot may print anything, but PostgreSQL stores no NUL in text or JSON."""
    if isinstance(value, str):
        return value.replace("\0", "\N{REPLACEMENT CHARACTER}")
    if isinstance(value, dict):
        return {key: _without_nul(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nul(item) for item in value]
    return value
