"""The handlers of build and check jobs: what a worker is sent, and how its result is file_name."""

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
        return BuildJobSpec(source=self._get_version(job).digest)

    def get_files(self, job: Job) -> dict[str, str]:
        version = self._get_version(job)
        return {version.digest: str(version.source)}

    def describe(self, job: Job) -> str:
        return f"Build of {self._get_version(job)}"

    def validate_result(self, job: Job, result: JobResult) -> Callable[[], None]:
        report = _read_report(result, BuildReport)
        file_name, digest = self._store_package(result) if report.ok else ("", "")

        def record() -> None:
            Bot.lock(self._get_version(job).bot_id)
            version = self._get_version(job)
            version.build_log = _replace_nul(report.log)
            waiting = version.checks.filter(state=Check.State.WAITING)
            if not report.ok:
                version.save(update_fields=["build_log"])
                waiting.update(state=Check.State.FAILED)
                checks.finish_version(version, passed=False)
                return
            version.package, version.package_digest = file_name, digest
            version.state = Version.State.CHECKING
            if report.compiled:
                version.needs = f"{version.language} {result.worker.machine}"
            version.save(update_fields=["build_log", "package", "package_digest", "state", "needs"])
            for check in waiting:
                checks.enqueue_check(check, version, job)

        return record

    def _get_version(self, job: Job) -> Version:
        return Version.objects.select_related("bot").get(pk=job.subject)

    def _store_package(self, result: JobResult) -> tuple[str, str]:
        """Store the built bot, which follows the report. Return its file name and its hash."""
        with tempfile.TemporaryFile() as packed:
            shutil.copyfileobj(result.body, packed)
            if not packed.tell():
                raise InvalidResult("the build succeeded, but the result has no package")
            packed.seek(0)
            digest = hashlib.file_digest(packed, "sha256").hexdigest()
            return result.store(f"packages/{digest[:32]}.zip", File(packed)), digest


class CheckJobHandler(JobHandler):
    name = checks.CHECK_JOB

    def build_spec(self, job: Job) -> CheckJobSpec:
        check = self._get_check(job)
        return CheckJobSpec(check.version.package_digest, check.rule_options, check.clock)

    def get_files(self, job: Job) -> dict[str, str]:
        version = self._get_check(job).version
        return {version.package_digest: str(version.package)}

    def describe(self, job: Job) -> str:
        return f"Check of {self._get_check(job).version}"

    def validate_result(self, job: Job, result: JobResult) -> Callable[[], None]:
        checklist = _read_report(result, Checklist)

        def record() -> None:
            Bot.lock(self._get_check(job).version.bot_id)
            check = self._get_check(job)
            check.state = Check.State.PASSED if checklist.ok else Check.State.FAILED
            check.report = _replace_nul(msgspec.to_builtins(checklist))
            check.seconds_per_game = checklist.seconds_per_game
            check.save(update_fields=["state", "report", "seconds_per_game"])
            if check.is_initial:
                checks.finish_version(check.version, passed=checklist.ok)

        return record

    def _get_check(self, job: Job) -> Check:
        return Check.objects.select_related("version__bot").get(pk=job.subject)


def _read_report(result: JobResult, report_type: type[T]) -> T:
    try:
        return msgspec.json.decode(result.body.readline(MAX_REPORT_BYTES), type=report_type)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InvalidResult(f"the report cannot be read: {error}") from error


def _replace_nul(value: Any) -> Any:
    """Replace NUL characters, which a bot may print but PostgreSQL cannot store in text or JSON."""
    if isinstance(value, str):
        return value.replace("\0", "\N{REPLACEMENT CHARACTER}")
    if isinstance(value, dict):
        return {key: _replace_nul(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_replace_nul(item) for item in value]
    return value
