"""The interface between the queue and each kind of job. Higher apps register their handlers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import IO, ClassVar

from django.core.files import File

from arena.common.storage import delete_file, save_new_file
from arena.jobs.models import Job, Worker
from matches.worker.protocol import DeclineReport, JobSpec

# A report holds a build's or a bot's log.
MAX_REPORT_BYTES = 2 << 20


class InvalidResult(Exception):
    """A worker's result is not valid. The message says why."""


class JobResult:
    """A result that a worker has posted. Its stored files are deleted unless it is accepted."""

    def __init__(self, body: IO[bytes], worker: Worker, seconds: float) -> None:
        self.body = body
        self.worker = worker
        self.seconds = seconds
        self._stored: list[str] = []

    def store(self, name: str, content: "File[bytes]") -> str:
        """Save a file that belongs to this result, and return its name in the storage."""
        self._stored.append(save_new_file(name, content))
        return self._stored[-1]

    def discard(self) -> None:
        for name in self._stored:
            delete_file(name)


class JobHandler(ABC):
    name: ClassVar[str]
    # What a worker lacks if it does not state this kind of job.
    worker_requirement: ClassVar[str] = "a newer release of Spar"

    @abstractmethod
    def build_spec(self, job: Job) -> JobSpec:
        """Return the instructions for the worker."""

    @abstractmethod
    def get_files(self, job: Job) -> dict[str, str]:
        """Return the names of the stored files that the worker may download, by digest."""

    @abstractmethod
    def validate_result(self, job: Job, result: JobResult) -> Callable[[], None]:
        """Check a result and store its files, or raise `InvalidResult`.

        Return a function that writes the result to the database. It runs in the transaction that
        deletes the job, so all slow work belongs here and not in that function.
        """

    @abstractmethod
    def describe(self, job: Job) -> str:
        """Return a short description of the job for the status page."""

    @abstractmethod
    def record_decline(self, job: Job, report: DeclineReport) -> str:
        """Record that the job's worker cannot run one of its bots, or raise `InvalidResult`.

        Return the exclusion to add to the job's needs.
        """

    @abstractmethod
    def name_unrunnable_bots(self, job: Job) -> str:
        """Name the job's bots that some workers have failed to build or start."""


HANDLERS: dict[str, JobHandler] = {}


def register_handler(handler: JobHandler) -> None:
    HANDLERS[handler.name] = handler
