"""Reading what a bot writes to stdout."""

import codecs
import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from matches.faults import REPLY_SHAPE, BotFault, quote_line

NOTE_LENGTH = 200

_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class _Reply(msgspec.Struct, gc=False):
    id: Any = msgspec.UNSET
    action: Any = msgspec.UNSET
    note: Any = None


_decode = msgspec.json.Decoder(_Reply).decode


def is_reply(line: bytes) -> bool:
    """Whether a line counts as a reply. Any other belongs in the log."""
    return _OPENING.match(line) is not None


def read_reply(
    line: bytes, request_id: int, legal: Sequence[int | str]
) -> tuple[int | str, str | None]:
    """The action and the note. Raises BotFault for a `bad_reply` or an `illegal_action`."""
    try:
        reply = _decode(line)
    except (ValueError, RecursionError):
        reply = _decode_leniently(line)
    if reply.id != request_id or reply.id is True:
        raise _wrong_id(reply.id, request_id, line)
    action = reply.action
    if action not in legal or type(action) is bool:
        raise _wrong_action(action, legal, line)
    if type(action) is float:
        action = int(action)
    return action, None if reply.note is None else _note(reply.note)


def _decode_leniently(line: bytes) -> _Reply:
    """Forgive a BOM, and a note that is not sound Unicode, as when cut in mid-character."""
    try:
        fields = json.loads(line.removeprefix(codecs.BOM_UTF8).decode(errors="replace"))
    except (ValueError, RecursionError) as error:
        cause = "too deep, or a number too long"
        if isinstance(error, json.JSONDecodeError):
            cause = f"{error.msg}, at column {error.colno}"
        mend = "Write each reply with a JSON library, on a line of its own."
        raise BotFault("bad_reply", f"It is not JSON ({cause}).", mend, quote_line(line)) from None
    return _Reply(**{name: fields[name] for name in _Reply.__struct_fields__ if name in fields})


def _note(note: object) -> str | None:
    # A slip in a debugging aid should not lose a game.
    if isinstance(note, list | dict):
        return None
    return _UNSTORABLE.sub("\ufffd", str(note)[:NOTE_LENGTH]) or None


def _wrong_id(given: object, request_id: int, line: bytes) -> BotFault:
    if given is msgspec.UNSET:
        problem = "It has no id."
        mend = f"{REPLY_SHAPE} Print any other JSON to stderr."
    elif given == request_id - 1 or given is None:
        problem = f"Its id is not {request_id}."
        mend = "Echo the request's id. Reply once to a message with legal, and never to another."
    else:
        problem = f"Its id is not {request_id}."
        mend = "Echo the request's id, as a number."
    return BotFault("bad_reply", problem, mend, quote_line(line))


def _wrong_action(action: object, legal: Sequence[int | str], line: bytes) -> BotFault:
    if action is msgspec.UNSET:
        return BotFault("bad_reply", "It has no action.", REPLY_SHAPE, quote_line(line))
    mend = "Choose the action from the request's legal."
    if isinstance(action, str) and action in map(str, legal):
        mend = "Send the number itself, without quotes."
    elif isinstance(action, str) and action.strip().upper().replace("10", "T") in legal:
        mend = "Spell the card as legal does: rank then suit, in capitals, with T for ten."
    elif type(action) is int and isinstance(legal[0], str):
        mend = "Send the element of legal, not its index."
    return BotFault("illegal_action", "Its action is not in legal.", mend, quote_line(line))
