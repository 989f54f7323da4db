"""The ways in which a bot can fail, and the hints that help its author to fix it."""

import json
import re
from collections.abc import Mapping
from typing import Any

FAULT_PHRASES = {
    "no_start": "did not start",
    "crash": "crashed",
    "timeout": "ran out of time",
    "bad_reply": "gave a reply that cannot be read",
    "illegal_action": "chose an action that is not legal",
    "memory": "ran out of memory",
    "flood": "wrote a line longer than 64 KiB",
}

_DECISION_PHRASES = {
    "hello": "it was sent hello",
    "blind": "asked about blind nil",
    "draw": "asked to keep or discard a card",
    "sure": "asked for its sure tricks",
    "maybe": "asked for its maybe-tricks",
    "nil": "asked about nil",
    "bid": "asked to bid",
    "pass": "asked to pass a card",
    "play": "asked to play",
}

REPLY_FORMAT_HINT = (
    'Reply with one line of JSON, such as {"id": 2, "action": 3}. Copy "id" from the request, and '
    'choose "action" from its "legal" list.'
)
FLUSH_HINT = (
    "Flush stdout after each reply (in Python, print(..., flush=True)), end the reply with a "
    "newline, and read stdin one line at a time."
)

# Patterns for a line on stdout that was probably meant as a reply, each with its hint.
_STRAY_LINE_HINTS = (
    (
        re.compile(r"\s*\{\s*'"),
        "That line looks like a Python dict, which is not JSON. Print json.dumps(reply) instead.",
    ),
    (
        re.compile(r"\s*b['\"]\{"),
        "That line looks like Python bytes, which are not JSON. Print json.dumps(reply) instead.",
    ),
    (
        re.compile(r"\s*\{\s*\w+\s*:|\[object Object\]"),
        "That line looks like a JavaScript object, which is not JSON. Print JSON.stringify(reply) "
        "instead.",
    ),
    (re.compile(r"\s*\{\s*$"), "A reply must be on one line. Do not indent the JSON."),
    (
        re.compile(r'.+\{\s*"(id|action)"'),
        "A reply must start on a new line. End the text that you print before it with a newline, "
        "or print that text to stderr.",
    ),
)
_MISSING_MODULE = re.compile(r"(?:No module named|Cannot find module) '([\w./@-]{1,80})'")


class BotFault(Exception):
    """A bot has timed out, crashed or replied wrongly.

    `mend` is the hint for fixing it, named after its key in replays and in the API. `problem` and
    `reply` may quote the bot's output, so only its owners may see them.
    """

    def __init__(self, kind: str, problem: str, mend: str, reply: str | None = None) -> None:
        super().__init__(kind, problem, mend, reply)
        self.kind = kind
        self.problem = problem
        self.mend = mend
        self.reply = reply

    def message(self, request: Mapping[str, Any]) -> str:
        """Return the full explanation for the bot's owners."""
        legal = json.dumps(request["legal"], separators=(",", ":"))
        reply = "It sent no reply." if self.reply is None else f"It wrote: {self.reply[:200]}"
        return (
            f"{describe_fault(self.kind, request['type'])} {self.problem}\n"
            f"It was sent request {request['id']} ({request['type']}). "
            f"The legal actions were {legal}.\n"
            f"{reply}\n{self.mend}"
        )


def describe_fault(kind: str, decision: str) -> str:
    """Return the one sentence about a fault that anyone may see."""
    when = "" if kind == "no_start" else f" when {_DECISION_PHRASES.get(decision, 'asked')}"
    return f"The bot {FAULT_PHRASES.get(kind, 'failed')}{when}."


def quote_line(line: bytes) -> str:
    """Return a line of a bot's output as short text that is safe to store in a database."""
    text = line[:1000].decode(errors="replace").rstrip().replace("\0", "\ufffd")
    return text + "…" if len(line) > 1000 else text


def get_stray_line_hint(stray: str, request: Mapping[str, Any]) -> str | None:
    """Return a hint if this line, which was not taken as a reply, seems to be meant as one."""
    if stray.strip().strip('"') in map(str, request["legal"]):
        return f"An action alone is not a reply. {REPLY_FORMAT_HINT}"
    return next((hint for pattern, hint in _STRAY_LINE_HINTS if pattern.match(stray)), None)


def get_exit_hint(status: int | None, log: str) -> str:
    """Return a hint for a bot whose process ended by itself, from its exit status and its log."""
    if status == 0:
        return (
            "One process plays many games, so do not exit after a game. Keep reading lines until "
            'stdin ends, and reply to each message that has "legal".'
        )
    if missing := _MISSING_MODULE.search(log):
        return (
            f"The bot imports {missing[1]}, which was not found. Spar does not install packages "
            "for bots, so put the module in the bot's folder."
        )
    if "Read-only file system" in log:
        return "A bot's own folder is read-only. Write to /tmp instead."
    if "KeyError: 'legal'" in log:
        return (
            'The messages round_end and game_end have no "legal" field. Do not reply to a message '
            "without it."
        )
    reason = "The end of its log should say why." if log.strip() else "Its log is empty."
    return f"{reason} To debug the bot, get its input from a replay with `spar requests`."


# Names from release 0.1, kept for programs that use them.
headline = describe_fault
quoted = quote_line
meant_as_reply = get_stray_line_hint
after_exit = get_exit_hint
