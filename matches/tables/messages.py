"""What a worker and the site say about live tables. The names of the fields are the protocol."""

from typing import Annotated

from msgspec import Meta, Struct

from matches.clock import MAX_CLOCK_MS
from matches.worker.protocol import JobAssignment, Text, Word

Count = Annotated[int, Meta(ge=0, lt=2**31)]


class Move(Struct, array_like=True):
    action: int | Word
    ms: Annotated[int, Meta(ge=0, le=2 * MAX_CLOCK_MS)] = 0
    note: Text | None = None


class TableUpdate(Struct):
    """A table as the site has it. `moves` are those from the position `start` on."""

    version: int
    start: int
    moves: list[Move]
    stand_in_seats: list[int]
    hint_wanted: bool


class HeldTable(Struct, array_like=True):
    """A table job that a worker holds, and how much it knows of the table."""

    job: Count
    attempt: Count
    version: Count
    position: Count


class TablePoll(Struct):
    """Renews the leases of all of a worker's tables, and asks for their news and for new tables."""

    worker: Text
    tables: list[HeldTable]
    can_claim: bool = True


class TableNews(Struct):
    """The answer to a poll. `updates` is by job, and has an item for each job that is `claimed`."""

    claimed: list[JobAssignment]
    updates: dict[int, TableUpdate]
    ended: list[int]
    poll_seconds: float


class SeatFault(Struct):
    seat: Count
    kind: Word
    decision: Word
    message: Text


class TableReport(Struct):
    """What a table's bots have done since the table was at `position`."""

    position: Count
    moves: list[Move] = []
    faults: list[SeatFault] = []
    hint: int | Word | None = None
    logs: dict[int, str] = {}
    # The game is over and the bots have ended, so this report ends the job.
    is_last: bool = False
