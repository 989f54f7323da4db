"""The handlers of build and check jobs: what a worker is sent, and how its result is stored."""

import hashlib
import shutil
import tempfile
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.core.files import File

from arena.bots import checks, environments, versions
from arena.bots.models import Bot, Check, Version
from arena.jobs import job_needs, queue
from arena.jobs.handlers import MAX_REPORT_BYTES, InvalidResult, JobHandler, JobResult
from arena.jobs.models import Job, Worker
from matches.packages import Checklist
from matches.worker.protocol import BuildJobSpec, BuildReport, CheckJobSpec, DeclineReport

T = TypeVar("T")


class BotJobHandler(JobHandler):
    """The base of the jobs that need bots' versions, which may not run in every environment."""

    @abstractmethod
    def get_versions(self, job: Job) -> list[Version]: ...

    def get_files(self, job: Job) -> dict[str, str]:
        files = map(environments.get_files, self.get_versions(job))
        return {digest: name for each in files for digest, name in each.items()}

    def record_decline(self, job: Job, report: DeclineReport) -> str:
        assert job.worker
        # Two bots with the same source code may have the same package.
        declined = {v for v in self.get_versions(job) if v.package_digest == report.package}
        if not declined:
            raise InvalidResult("the job has no such package")
        log = _replace_nul(report.log)
        return job_needs.join([environments.record_failure(v, job.worker, log) for v in declined])

    def name_unrunnable_bots(self, job: Job) -> str:
        bots = list(dict.fromkeys(self.get_versions(job)))
        excluded = [version for version in bots if job_needs.get_excluded_hashes(version.needs)]
        return " and ".join(map(str, excluded or bots))

    def _retry_elsewhere(self, job: Job, version: Version, logs: dict[str, str]) -> bool:
        """Queue a failed job again, if a worker is connected whose environment has not tried it.

        `logs` has the log of each environment in which the job has failed.
        """
        language = version.language
        again = queue.build_job(
            self.name,
            job.subject,
            needs=[
                language,
                *job_needs.get_features(job.needs),
                *(job_needs.make_exclusion(language, failed) for failed in logs),
            ],
            house_only=job.house_only,
            priority=job.priority,
            account_user_id=version.uploader_id,
            details={"logs": logs},
            sort_key=job.sort_key,
        )
        workers = Worker.objects.connected()
        if not any(worker.can_run(again.needs, again.house_only, again.kind) for worker in workers):
            return False
        again.save()
        return True


class BuildJobHandler(BotJobHandler):
    name = versions.BUILD_JOB

    def get_versions(self, job: Job) -> list[Version]:
        return [self._get_version(job)]

    def build_spec(self, job: Job) -> BuildJobSpec:
        return BuildJobSpec(self._get_version(job).digest, settings.SPAR_PYTHON_PACKAGE_SETTINGS)

    def get_files(self, job: Job) -> dict[str, str]:
        version = self._get_version(job)
        return {version.digest: str(version.source)}

    def describe(self, job: Job) -> str:
        return f"Build of {self._get_version(job)}"

    def validate_result(self, job: Job, result: JobResult) -> Callable[[], None]:
        report = _read_report(result, BuildReport)
        file_name, digest, size = self._store_package(result) if report.ok else ("", "", 0)

        def record() -> None:
            Bot.lock(self._get_version(job).bot_id)
            version = self._get_version(job)
            version.build_log = _replace_nul(report.log)
            waiting = version.checks.filter(state=Check.State.WAITING)
            if not report.ok:
                environment = result.worker.get_environment(version.language)
                logs = job.details.get("logs", {}) | {environment: version.build_log}
                if self._retry_elsewhere(job, version, logs):
                    return
                if len(logs) > 1:
                    version.build_log = "\n".join(f"With {e}:\n{log}" for e, log in logs.items())
                version.save(update_fields=["build_log"])
                waiting.update(state=Check.State.FAILED)
                checks.finish_version(version, passed=False)
                return
            version.package, version.package_digest = file_name, digest
            version.package_size, version.pins = size, report.pins
            version.state = Version.State.CHECKING
            if report.compiled:
                needs = environments.get_compiled_needs(version.language, result.worker)
                version.needs = job_needs.join([needs, *job_needs.get_features(version.needs)])
                version.environment = report.environment
            changed = ["build_log", "package", "package_digest", "state", "needs", "environment"]
            version.save(update_fields=[*changed, "package_size", "pins"])
            for check in waiting:
                checks.enqueue_check(check, version, job)

        return record

    def _get_version(self, job: Job) -> Version:
        return Version.objects.select_related("bot").get(pk=job.subject)

    def _store_package(self, result: JobResult) -> tuple[str, str, int]:
        """Store the built bot, which follows the report. Return its file name, hash and size."""
        with tempfile.TemporaryFile() as packed:
            shutil.copyfileobj(result.body, packed)
            if not (size := packed.tell()):
                raise InvalidResult("the build succeeded, but the result has no package")
            packed.seek(0)
            digest = hashlib.file_digest(packed, "sha256").hexdigest()
            return result.store(f"packages/{digest[:32]}.zip", File(packed)), digest, size


class CheckJobHandler(BotJobHandler):
    name = checks.CHECK_JOB

    def get_versions(self, job: Job) -> list[Version]:
        return [self._get_check(job).version]

    def build_spec(self, job: Job) -> CheckJobSpec:
        check = self._get_check(job)
        origin = environments.get_origin(check.version, check.limits)
        return CheckJobSpec(
            check.version.package_digest, check.rule_options, check.clock, origin, check.limits
        )

    def describe(self, job: Job) -> str:
        return f"Check of {self._get_check(job).version}"

    def validate_result(self, job: Job, result: JobResult) -> Callable[[], None]:
        report = msgspec.to_builtins(_read_report(result, Checklist))
        checklist = msgspec.convert(_replace_nul(report), Checklist)

        def record() -> None:
            Bot.lock(self._get_check(job).version.bot_id)
            check = self._get_check(job)
            version = check.version
            # With no build step, only the initial check shows which environment suits a bot.
            finds_environment = check.is_initial and not job_needs.is_compiled(version.needs)
            environment = result.worker.get_environment(version.language)
            if finds_environment and checklist.failure and checklist.failure.kind == "no_start":
                logs = job.details.get("logs", {}) | {environment: checklist.failure.stderr}
                if self._retry_elsewhere(job, version, logs):
                    return
            if finds_environment and checklist.ok and result.worker.system:
                version.environment = environment
                version.save(update_fields=["environment"])
            checks.record_checklist(check, checklist)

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
