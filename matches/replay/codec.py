"""Replays to bytes and back. Whatever is read may be damaged, newer, or made to do harm."""

import codecs
import re
import zlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from matches.replay.schema import FORMAT, VERSION, Action, Replay, ReplayError
from spades import Rules, RulesError

# Both are above the longest legal game with a note of the greatest length on every action.
MAX_BYTES = 32 * 2**20
MAX_VALUES = 250_000

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class _Header(msgspec.Struct):
    format: Any = None
    version: Any = None
    rules: Any = None


_encoder = msgspec.json.Encoder()
_header_decoder = msgspec.json.Decoder(_Header)
_decoder = msgspec.json.Decoder(Replay)


def encode(replay: Replay) -> bytes:
    rounds = [
        asdict(record) | {"actions": _without_nulls(record.actions)} for record in replay.rounds
    ]
    return _encoder.encode(asdict(replay) | {"rules": replay.rules.to_dict(), "rounds": rounds})


def _without_nulls(actions: list[Action]) -> list[object]:
    # msgspec would write a missing fourth element as null.
    return [a if a.detail else (a.seat, a.type, a.action) for a in actions]


def read(path: Path) -> Replay:
    with path.open("rb") as file:
        return decode(file.read(MAX_BYTES + 1))


def decode(data: bytes) -> Replay:
    """A replay of the right shape, from JSON or gzipped JSON. `verify` says whether it holds."""
    try:
        data = _unwrapped(data)
        _check_header(_header_decoder.decode(data))
        return _decoder.decode(data)
    except msgspec.ValidationError as error:
        raise ReplayError(f"This replay is damaged: {str(error)[:300]}.") from None
    except msgspec.DecodeError as error:
        problem = "it is cut off" if "truncated" in str(error) else str(error)
        raise ReplayError(f"This replay is damaged: {problem}.") from None
    except RulesError as error:
        raise ReplayError(f"This replay's rules cannot be played: {str(error)[:300]}") from None
    except UnicodeError:
        raise ReplayError("This replay is damaged: it is not UTF-8 text.") from None
    except RecursionError:
        raise ReplayError("This is not a Spar replay: it is nested too deeply.") from None


def _unwrapped(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        data = _inflated(data)
    if len(data) > MAX_BYTES:
        raise ReplayError(f"This is too large: a replay has {MAX_BYTES >> 20} MiB at most.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # PowerShell's redirection
        data = data.decode("utf-16").encode()
    data = data.removeprefix(codecs.BOM_UTF8).strip()
    if not data:
        raise ReplayError("This is not a Spar replay: it is empty.")
    if not data.startswith(b"{"):
        raise ReplayError("This is not a Spar replay, which is one JSON object.")
    # Small values take many times their size once decoded. Commas in strings are no values.
    if data.count(b",") > MAX_VALUES:
        bare, strings = _STRING.subn(b"", data, MAX_VALUES)
        if strings == MAX_VALUES or bare.count(b",") > MAX_VALUES:
            raise ReplayError("This is not a Spar replay: it holds more than any game does.")
    return data


def _inflated(data: bytes) -> bytes:
    inflater = zlib.decompressobj(wbits=31)
    try:
        inflated = inflater.decompress(data, MAX_BYTES + 1)
    except zlib.error:
        raise ReplayError("This replay is damaged: it cannot be decompressed.") from None
    if not inflater.eof and len(inflated) <= MAX_BYTES:
        raise ReplayError("This replay is damaged: it is cut off.")
    return inflated


def _check_header(header: _Header) -> None:
    if header.format != FORMAT:
        raise ReplayError(f'This is not a Spar replay: its "format" is not "{FORMAT}".')
    if type(header.version) is int and header.version > VERSION:
        raise ReplayError(
            f"This replay is of a newer version ({str(header.version)[:20]}) than this Spar reads "
            f"({VERSION}). Upgrade Spar to open it."
        )
    if header.version != VERSION:
        raise ReplayError(f'This replay is damaged: its "version" is not {VERSION}.')
    if not isinstance(header.rules, dict):
        raise ReplayError('This replay is damaged: its "rules" are not an object.')
    # The typed decoder would pass over an option that it does not know.
    Rules.from_dict(header.rules)
