"""Reads and checks the replies that a bot writes to stdout."""

import codecs
import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from matches.faults import REPLY_FORMAT_HINT, BotFault, quote_line

NOTE_LENGTH = 200

# An optional byte order mark, then { and ", with any white space before each.
_REPLY_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')
# PostgreSQL cannot store NUL, and UTF-8 cannot encode a lone surrogate.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class _Reply(msgspec.Struct, gc=False):
    id: Any = msgspec.UNSET
    action: Any = msgspec.UNSET
    note: Any = None


_decode = msgspec.json.Decoder(_Reply).decode


def is_reply(line: bytes) -> bool:
    """Whether a line counts as a reply. Any other line belongs in the bot's log."""
    return line.startswith(b'{"') or _REPLY_START.match(line) is not None


def read_reply(
    line: bytes, request_id: int, legal: Sequence[int | str]
) -> tuple[int | str, str | None]:
    """Return the action and the note. Raises BotFault for a `bad_reply` or an `illegal_action`."""
    try:
        reply = _decode(line)
    except (ValueError, RecursionError):
        reply = _decode_leniently(line)
    if reply.id != request_id or reply.id is True:
        raise _make_id_fault(reply.id, request_id, line)
    action = reply.action
    if action not in legal or type(action) is bool:
        raise _make_action_fault(action, legal, line)
    if type(action) is float:
        action = int(action)
    return action, None if reply.note is None else _clean_note(reply.note)


def _decode_leniently(line: bytes) -> _Reply:
    """Decode a reply that has a byte order mark, or a note that is not valid Unicode."""
    try:
        fields = json.loads(line.removeprefix(codecs.BOM_UTF8).decode(errors="replace"))
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply, or a number is too long"
        if isinstance(error, json.JSONDecodeError):
            cause = f"{error.msg}, at column {error.colno}"
        hint = "Write each reply with a JSON library, on a line of its own."
        problem = f"The reply is not JSON ({cause})."
        raise BotFault("bad_reply", problem, hint, quote_line(line)) from None
    return _Reply(**{name: fields[name] for name in _Reply.__struct_fields__ if name in fields})


def _clean_note(note: object) -> str | None:
    # A note is only for debugging, so a bad one is dropped or repaired and is never a fault.
    if isinstance(note, list | dict):
        return None
    return _UNSTORABLE.sub("\ufffd", str(note)[:NOTE_LENGTH]) or None


def _make_id_fault(given: object, request_id: int, line: bytes) -> BotFault:
    problem = f"The reply's id is not {request_id}."
    if given is msgspec.UNSET:
        problem = "The reply has no id."
        hint = f"{REPLY_FORMAT_HINT} Print any other JSON to stderr."
    elif given == request_id - 1 or given is None:
        hint = (
            'Copy "id" from the request. Reply once to each message that has "legal", and never '
            "to other messages."
        )
    else:
        hint = 'Copy "id" from the request, as a number.'
    return BotFault("bad_reply", problem, hint, quote_line(line))


def _make_action_fault(action: object, legal: Sequence[int | str], line: bytes) -> BotFault:
    if action is msgspec.UNSET:
        return BotFault(
            "bad_reply", "The reply has no action.", REPLY_FORMAT_HINT, quote_line(line)
        )
    hint = 'Choose the action from the "legal" list of the request.'
    if isinstance(action, str) and action in map(str, legal):
        hint = "Send the action as a number, without quotes."
    elif isinstance(action, str) and action.strip().upper().replace("10", "T") in legal:
        hint = 'Write the card as it is in "legal": rank, then suit, in capitals, with T for ten.'
    elif type(action) is int and isinstance(legal[0], str):
        hint = 'Send the item from the "legal" list, not its index.'
    problem = 'The action is not in the "legal" list.'
    return BotFault("illegal_action", problem, hint, quote_line(line))
