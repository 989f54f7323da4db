"""Replays, each the record of one game: their schema, encoding, playback and verification."""

from matches.replay.codec import MAX_BYTES, decode, encode, read
from matches.replay.playback import Playback, verify
from matches.replay.redaction import redacted
from matches.replay.schema import (
    Action,
    ActionDetail,
    BotLimits,
    Fault,
    GameResult,
    MatchSeed,
    Replay,
    ReplayError,
    RoundRecord,
    Seat,
)

__all__ = [
    "MAX_BYTES",
    "Action",
    "ActionDetail",
    "BotLimits",
    "Detail",
    "Fault",
    "GameResult",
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


# Names from release 0.1, kept for programs that use them.
Result = GameResult
Detail = ActionDetail
