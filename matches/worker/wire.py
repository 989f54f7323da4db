"""What a worker and the site say to each other over the job API."""

from typing import Annotated, Any

from msgspec import Meta, Raw, Struct

from matches.clock import Clock

Word = Annotated[str, Meta(max_length=40, pattern=r"\A[^\s\x00]*\Z")]
Text = Annotated[str, Meta(max_length=4000, pattern=r"\A[^\x00]*\Z")]
Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Presence(Struct):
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


class Claim(Struct):
    worker: Presence
    uploads_only: bool = False


class BuildOrder(Struct, tag="build"):
    """Answered by a line of `Built` and then, if it went well, the packed bot."""

    source: Digest


class CheckOrder(Struct, tag="check"):
    """Answered by a `Checklist`."""

    package: Digest
    rules: dict[str, Any]
    clock: Clock


class Entrant(Struct):
    name: str
    package: Digest


class PlayOrder(Struct, tag="play"):
    """Answered by one line of `Played` for each game."""

    entrants: list[Entrant]
    rules: dict[str, Any]
    clock: Clock
    seed: str
    first_board: int
    last_board: int


Order = BuildOrder | CheckOrder | PlayOrder


class Assignment(Struct):
    job: int
    attempt: int
    lease_seconds: float
    house_only: bool
    order: Order


class Built(Struct):
    ok: bool
    log: str
    # If so, it runs only on the kind of processor that built it.
    compiled: bool


class Played(Struct):
    replay: Raw
    logs: list[str]
