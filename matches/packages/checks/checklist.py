"""What a check found. The site stores it, so a field may be added but never changed."""

import msgspec


class CheckStep(msgspec.Struct, frozen=True):
    name: str
    ok: bool
    detail: str = ""


class CheckFailure(msgspec.Struct, frozen=True):
    # A fault's kind, or "unpack" or "build".
    kind: str
    message: str
    mend: str = ""
    # The exact lines, and the end of the bot's log. Each is empty if there was none.
    request: str = ""
    reply: str = ""
    stderr: str = ""

    @classmethod
    def of_build(cls, log: str) -> "CheckFailure":
        return cls("build", "The bot does not build.", stderr=log)


class Checklist(msgspec.Struct, frozen=True):
    ok: bool
    steps: list[CheckStep]
    failure: CheckFailure | None = None
    seconds_per_game: float = 0.0
