"""The record of one game: its shape, its bytes, and playing it again."""

from matches.replay.codec import MAX_BYTES, decode, encode, read
from matches.replay.document import (
    Action,
    BotLimits,
    Detail,
    Fault,
    MatchSeed,
    Replay,
    ReplayError,
    Result,
    RoundRecord,
    Seat,
)
from matches.replay.playback import Playback, verify
from matches.replay.redaction import redacted

__all__ = [
    "MAX_BYTES",
    "Action",
    "BotLimits",
    "Detail",
    "Fault",
    "MatchSeed",
    "Playback",
    "Replay",
    "ReplayError",
    "Result",
    "RoundRecord",
    "Seat",
    "decode",
    "encode",
    "read",
    "redacted",
    "verify",
]
