"""Builds the messages that a bot is sent, during a game or afterwards from its replay."""

from collections.abc import Iterator
from typing import Any

import msgspec

from matches.clock import Clock
from matches.params import Params
from matches.replay import Action, BotLimits, Fault, GameResult, Playback, Replay, ReplayError
from spades import Round, Rules

VERSION = 1

Message = dict[str, Any]
# A legal action, the milliseconds charged for it, and the note.
Answer = tuple[int | str, int, str | None]

_ENCODER = msgspec.json.Encoder()


def encode_line(message: Message) -> bytes:
    return _ENCODER.encode(message) + b"\n"


class Outbox:
    """Collects the lines for one seat, so that they can be sent in one write.

    It reuses one buffer, because growing a new one for every request is slow.
    """

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._held_bytes = 0

    def hold(self, message: Message) -> None:
        """Keep the message until the next call of `ending_with`."""
        self._held_bytes = len(self.ending_with(message))

    def ending_with(self, message: Message) -> bytearray:
        """Return the held lines followed by this message. The next call overwrites them."""
        _ENCODER.encode_into(message, self._buffer, self._held_bytes)
        self._buffer += b"\n"
        self._held_bytes = 0
        return self._buffer


def hello(
    id: int,
    seat: int,
    seed: int,
    rules: Rules,
    clock: Clock,
    limits: BotLimits,
    params: Params | None = None,
) -> Message:
    return {
        "type": "hello",
        "id": id,
        "legal": ["ready"],
        "protocol": VERSION,
        "seat": seat,
        "side": rules.side_of(seat),
        "sides": [list(side) for side in rules.sides],
        "rules": rules.to_dict(),
        "clock": clock.to_dict(),
        "limits": msgspec.structs.asdict(limits),
        "seed": seed,
        **({"params": params} if params else {}),
    }


def request(id: int, seat: int, round: Round, bank_ms: int) -> Message:
    return {
        "type": round.decision,
        "id": id,
        "legal": round.legal_actions(),
        "bank_ms": bank_ms,
        **round.view(seat),
    }


def round_end(round: Round) -> Message:
    return {"type": "round_end", **round.final_view()}


def game_end(result: GameResult) -> Message:
    return {
        "type": "game_end",
        "scores": result.scores,
        "ranks": result.ranks,
        "reason": result.reason,
        "faults": [{"seat": fault.seat, "kind": fault.kind} for fault in result.faults],
    }


def rebuild_requests(replay: Replay, seat: int, until: int | None = None) -> list[bytes]:
    """Return the lines that a seat was sent, byte for byte and with their newlines.

    If `until` is given, stop after that many requests. The game's `hello` is the first.
    """
    if seat not in range(len(replay.seats)):
        raise ReplayError(f"This game's seats are 0 to {len(replay.seats) - 1}, not {seat}.")
    lines = []
    request_count = 0
    for message in _rebuild_messages(replay, seat):
        if request_count == until:
            break
        request_count += "legal" in message
        lines.append(encode_line(message))
    return lines


def _rebuild_messages(replay: Replay, seat: int) -> Iterator[Message]:
    playback = Playback(replay)
    if not _was_sent_hello(replay, seat):
        return
    record = replay.seats[seat]
    id = record.first_id
    yield hello(id, seat, record.seed, replay.rules, replay.clock, replay.limits, record.params)
    for event in playback:
        if not isinstance(event, Action | Fault):
            yield round_end(playback.game.round)
        elif event.seat == seat:
            if not isinstance(event, Fault) or event.round > 0:
                id += 1
                yield request(id, seat, playback.game.round, playback.banks[seat])
            if isinstance(event, Fault):
                return
    yield game_end(replay.result)


def _was_sent_hello(replay: Replay, seat: int) -> bool:
    """Whether the seat was sent `hello`. Seats get it in order, until faults end the game."""
    return bool(replay.rounds) or any(fault.seat >= seat for fault in replay.result.faults)


# Names from release 0.1, kept for programs that use them.
line = encode_line
requests_of = rebuild_requests


class Requests:
    """A wrapper of `request` from release 0.1, kept for programs that use it."""

    def __init__(self, round: Round) -> None:
        self._round = round

    def make(self, id: int, seat: int, bank_ms: int) -> Message:
        return request(id, seat, self._round, bank_ms)
