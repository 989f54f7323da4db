"""Encodes and decodes replays. The input may be damaged, from a newer release, or malicious."""

import codecs
import re
import zlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from matches.clock import START_SECONDS
from matches.replay.schema import FORMAT, VERSION, Action, Replay, ReplayError
from spades import Rules, RulesError

# Both limits are above what the longest legal game needs, with the longest note on every action.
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
        asdict(record) | {"actions": _omit_empty_details(record.actions)}
        for record in replay.rounds
    ]
    fields = asdict(replay) | {"rules": replay.rules.to_dict(), "rounds": rounds}
    if replay.start_seconds == START_SECONDS:
        del fields["start_seconds"]
    if not replay.given_deals:
        del fields["given_deals"]
    return _encoder.encode(fields)


def _omit_empty_details(actions: list[Action]) -> list[object]:
    # msgspec would write a missing fourth element as null.
    return [a if a.detail else (a.seat, a.type, a.action) for a in actions]


def read(path: Path) -> Replay:
    with path.open("rb") as file:
        return decode(file.read(MAX_BYTES + 1))


def decode(data: bytes) -> Replay:
    """Decode a replay from JSON or gzipped JSON. Use `verify` to check that the game is valid."""
    try:
        data = _unwrap(data)
        _check_header(_header_decoder.decode(data))
        return _decoder.decode(data)
    except msgspec.ValidationError as error:
        raise ReplayError(f"This replay is damaged: {str(error)[:300]}.") from None
    except msgspec.DecodeError as error:
        problem = "it is cut off" if "truncated" in str(error) else str(error)
        raise ReplayError(f"This replay is damaged: {problem}.") from None
    except RulesError as error:
        raise ReplayError(f"This replay's rules are not valid. {str(error)[:300]}") from None
    except UnicodeError:
        raise ReplayError("This replay is damaged: it is not UTF-8 text.") from None
    except RecursionError:
        raise ReplayError("This is not a Spar replay: it is nested too deeply.") from None


def _unwrap(data: bytes) -> bytes:
    """Return the data as plain UTF-8 JSON, after checking that it is not too large to decode."""
    if data.startswith(b"\x1f\x8b"):
        data = _decompress(data)
    if len(data) > MAX_BYTES:
        raise ReplayError(f"This file is too large. A replay is at most {MAX_BYTES >> 20} MiB.")
    # PowerShell writes UTF-16 when output is redirected to a file.
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16").encode()
    data = data.removeprefix(codecs.BOM_UTF8).strip()
    if not data:
        raise ReplayError("This is not a Spar replay: it is empty.")
    if not data.startswith(b"{"):
        raise ReplayError("This is not a Spar replay: it is not a JSON object.")
    # Small values need many times their size in memory once decoded, so limit their number by
    # counting the commas outside strings.
    if data.count(b",") > MAX_VALUES:
        without_strings, string_count = _STRING.subn(b"", data, MAX_VALUES)
        if string_count == MAX_VALUES or without_strings.count(b",") > MAX_VALUES:
            raise ReplayError("This is not a Spar replay: it has more values than any game needs.")
    return data


def _decompress(data: bytes) -> bytes:
    decompressor = zlib.decompressobj(wbits=31)
    try:
        decompressed = decompressor.decompress(data, MAX_BYTES + 1)
    except zlib.error:
        raise ReplayError("This replay is damaged: it cannot be decompressed.") from None
    if not decompressor.eof and len(decompressed) <= MAX_BYTES:
        raise ReplayError("This replay is damaged: it is cut off.")
    return decompressed


def _check_header(header: _Header) -> None:
    if header.format != FORMAT:
        raise ReplayError(f'This is not a Spar replay: its "format" is not "{FORMAT}".')
    if type(header.version) is int and header.version > VERSION:
        raise ReplayError(
            f"This replay uses a newer version ({str(header.version)[:20]}) of the format, and "
            f"this Spar reads only version {VERSION}. Upgrade Spar to open it."
        )
    if header.version != VERSION:
        raise ReplayError(f'This replay is damaged: its "version" is not {VERSION}.')
    if not isinstance(header.rules, dict):
        raise ReplayError('This replay is damaged: its "rules" are not an object.')
    # The typed decoder would ignore an option that it does not know.
    Rules.from_dict(header.rules)
