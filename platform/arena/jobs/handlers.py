"""What the queue needs to know of a kind of job. The apps above it register theirs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import IO, ClassVar

from django.core.files import File
from django.core.files.storage import default_storage

from arena.common.storage import save_new_file
from arena.jobs.models import Job, Worker
from matches.worker.protocol import JobSpec


class InvalidResult(Exception):
    """A worker's result does not hold. The message says why."""


class JobResult:
    """A result on its way in. Its files are removed again unless the result is taken."""

    def __init__(self, body: IO[bytes], worker: Worker, seconds: float) -> None:
        self.body = body
        self.worker = worker
        self.seconds = seconds
        self._stored: list[str] = []

    def store(self, name: str, content: "File[bytes]") -> str:
        self._stored.append(save_new_file(name, content))
        return self._stored[-1]

    def discard(self) -> None:
        for name in self._stored:
            default_storage.delete(name)


class JobHandler(ABC):
    name: ClassVar[str]

    @abstractmethod
    def build_spec(self, job: Job) -> JobSpec:
        """What the worker is to do."""

    @abstractmethod
    def get_files(self, job: Job) -> dict[str, str]:
        """The stored files that the job's worker may fetch, by their digests."""

    @abstractmethod
    def validate_result(self, job: Job, delivery: JobResult) -> Callable[[], None]:
        """Do the slow part of taking a result, or raise BadResult.

        The function returned does the rest, in the short transaction that ends the job.
        """

    @abstractmethod
    def describe(self, job: Job) -> str:
        """A few words for the operator."""


HANDLERS: dict[str, JobHandler] = {}


def register_handler(kind: JobHandler) -> None:
    HANDLERS[kind.name] = kind
