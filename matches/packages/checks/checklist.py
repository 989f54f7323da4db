"""The result of a check. The site stores it, so a field may be added but never changed."""

import msgspec


class CheckStep(msgspec.Struct, frozen=True):
    name: str
    ok: bool
    detail: str = ""


class CheckFailure(msgspec.Struct, frozen=True):
    # A fault's kind, or "unpack", "build" or "too_large".
    kind: str
    message: str
    # A hint on how to fix the bot. The name is part of the stored format and of the API.
    mend: str = ""
    # The exact request and reply, and the end of the bot's log. Each is empty if there was none.
    request: str = ""
    reply: str = ""
    stderr: str = ""

    @classmethod
    def from_build_log(cls, log: str) -> "CheckFailure":
        return cls("build", "The bot could not be built.", stderr=log)

    # The name from release 0.1, kept for programs that use it.
    of_build = from_build_log


class Checklist(msgspec.Struct, frozen=True):
    ok: bool
    steps: list[CheckStep]
    failure: CheckFailure | None = None
    seconds_per_game: float = 0.0
    seconds_to_start: float = 0.0
