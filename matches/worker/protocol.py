"""The messages of the job API. The names of their fields are the protocol: do not rename them."""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

from matches.clock import Clock

Word = Annotated[str, Meta(max_length=40, pattern=r"\A[^\s\x00]*\Z")]
Text = Annotated[str, Meta(max_length=4000, pattern=r"\A[^\x00]*\Z")]
Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class WorkerInfo(Struct):
    """A worker's description of itself. If `sandbox` is empty, it is given only house bots."""

    name: Annotated[str, Meta(pattern=r"\A[\w.-]{1,100}\Z")]
    toolchains: dict[Word, Text]
    machine: Word
    sandbox: Word
    guards: dict[Text, Text]
    # A problem for the operator to fix, such as a broken sandbox or a full disk.
    problem: Text = field(name="trouble")
    slots: Annotated[int, Meta(ge=1, le=1024)]
    # The Celery queue that only this worker reads. Older workers read only the shared queue.
    queue: Annotated[str, Meta(pattern=r"\A(spar-[0-9a-f]{16})?\Z")] = ""


class ClaimRequest(Struct):
    worker: WorkerInfo
    uploads_only: bool = False


class BuildJobSpec(Struct, tag="build"):
    """Builds an upload. The result is a line of `BuildReport` and, on success, the package."""

    source: Digest


class CheckJobSpec(Struct, tag="check"):
    """Checks a built bot. The result is a `Checklist`."""

    package: Digest
    rules: dict[str, Any]
    clock: Clock


class PackagedBot(Struct):
    name: str
    package: Digest


class PlayJobSpec(Struct, tag="play"):
    """Plays some boards of a match. The result has one line of `GameReport` for each game."""

    entrants: list[PackagedBot]
    rules: dict[str, Any]
    clock: Clock
    seed: str
    first_board: int
    last_board: int


JobSpec = BuildJobSpec | CheckJobSpec | PlayJobSpec


class JobAssignment(Struct):
    """The answer to a claim: one attempt at a job, which the worker holds under a lease."""

    job: int
    attempt: int
    lease_seconds: float
    house_only: bool
    spec: JobSpec = field(name="order")


class BuildReport(Struct):
    ok: bool
    log: str
    # A compiled bot runs only on the kind of processor that built it.
    compiled: bool


class GameReport(Struct):
    replay: Raw
    # One log for each seat.
    logs: list[str]
