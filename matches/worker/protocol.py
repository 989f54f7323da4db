"""What a worker and the site say to each other over the job API."""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct

from matches.clock import Clock

Word = Annotated[str, Meta(max_length=40, pattern=r"\A[^\s\x00]*\Z")]
Text = Annotated[str, Meta(max_length=4000, pattern=r"\A[^\x00]*\Z")]
Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class WorkerInfo(Struct):
    """A worker describes itself. With no `sandbox`, it is given house bots only."""

    name: Annotated[str, Meta(pattern=r"\A[\w.-]{1,100}\Z")]
    toolchains: dict[Word, Text]
    machine: Word
    sandbox: Word
    guards: dict[Text, Text]
    trouble: Text
    slots: Annotated[int, Meta(ge=1, le=1024)]
    # Where the broker takes calls for this worker alone. Older workers have only the shared queue.
    queue: Annotated[str, Meta(pattern=r"\A(spar-[0-9a-f]{16})?\Z")] = ""


class ClaimRequest(Struct):
    worker: WorkerInfo
    uploads_only: bool = False


class BuildJobSpec(Struct, tag="build"):
    """Answered by a line of `BuildReport` and then, if it went well, the packed bot."""

    source: Digest


class CheckJobSpec(Struct, tag="check"):
    """Answered by a `Checklist`."""

    package: Digest
    rules: dict[str, Any]
    clock: Clock


class PackagedBot(Struct):
    name: str
    package: Digest


class PlayJobSpec(Struct, tag="play"):
    """Answered by one line of `GameReport` for each game."""

    entrants: list[PackagedBot]
    rules: dict[str, Any]
    clock: Clock
    seed: str
    first_board: int
    last_board: int


JobSpec = BuildJobSpec | CheckJobSpec | PlayJobSpec


class JobAssignment(Struct):
    job: int
    attempt: int
    lease_seconds: float
    house_only: bool
    order: JobSpec


class BuildReport(Struct):
    ok: bool
    log: str
    # If so, it runs only on the kind of processor that built it.
    compiled: bool


class GameReport(Struct):
    replay: Raw
    logs: list[str]
