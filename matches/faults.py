"""The ways in which a bot can fail, and what to tell its author."""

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
    "flood": "wrote a line of over 64 KiB",
}

_ASKED = {
    "hello": "greeted",
    "blind": "asked about blind nil",
    "draw": "asked to keep or discard",
    "sure": "asked for its sure tricks",
    "maybe": "asked for its maybe-tricks",
    "nil": "asked about nil",
    "bid": "asked to bid",
    "pass": "asked to pass a card",
    "play": "asked to play",
}

REPLY_SHAPE = 'Reply with one line of JSON: {"id": the id of the request, "action": one of legal}.'
FLUSH = (
    "Flush stdout after each reply (in Python, print(..., flush=True)), end the reply with a "
    "newline, and read stdin one line at a time."
)

# What a line on stdout that was not taken for a reply may have been meant as.
_STRAY_MENDS = (
    (
        re.compile(r"\s*\{\s*'"),
        "That looks like a Python dict, which is not JSON: print json.dumps(reply).",
    ),
    (re.compile(r"\s*b['\"]\{"), "That is how Python prints bytes: print json.dumps(reply)."),
    (
        re.compile(r"\s*\{\s*\w+\s*:|\[object Object\]"),
        "That looks like a JavaScript object, which is not JSON: print JSON.stringify(reply).",
    ),
    (re.compile(r"\s*\{\s*$"), "A reply must be on one line: do not indent the JSON."),
    (
        re.compile(r'.+\{\s*"(id|action)"'),
        "A reply must begin its line: end what you print before it with a newline, or print that "
        "to stderr.",
    ),
)
_MISSING_MODULE = re.compile(r"(?:No module named|Cannot find module) '([\w./@-]{1,80})'")


class BotFault(Exception):
    """A bot has failed to answer. `problem` and `reply` may quote what it wrote."""

    def __init__(self, kind: str, problem: str, mend: str, reply: str | None = None) -> None:
        super().__init__(kind, problem, mend, reply)
        self.kind = kind
        self.problem = problem
        self.mend = mend
        self.reply = reply

    def message(self, request: Mapping[str, Any]) -> str:
        legal = json.dumps(request["legal"], separators=(",", ":"))
        came = "No reply came." if self.reply is None else f"It wrote: {self.reply[:200]}"
        return (
            f"{describe_fault(self.kind, request['type'])} {self.problem}\n"
            f"It was sent request {request['id']} ({request['type']}), with legal {legal}.\n"
            f"{came}\n{self.mend}"
        )


def describe_fault(kind: str, decision: str) -> str:
    """All that others than its owners are told of a bot's fault."""
    when = "" if kind == "no_start" else f" when {_ASKED.get(decision, 'asked')}"
    return f"The bot {FAULT_PHRASES.get(kind, 'failed')}{when}."


def quote_line(line: bytes) -> str:
    """A line of a bot's, fit for a message and for a database."""
    text = line[:1000].decode(errors="replace").rstrip().replace("\0", "\ufffd")
    return text + "…" if len(line) > 1000 else text


def get_stray_line_hint(stray: str, request: Mapping[str, Any]) -> str | None:
    """The mend, if this logged line seems to be an attempt to answer the request."""
    if stray.strip().strip('"') in map(str, request["legal"]):
        return f"An action alone is no reply. {REPLY_SHAPE}"
    return next((mend for pattern, mend in _STRAY_MENDS if pattern.match(stray)), None)


def get_exit_hint(status: int | None, log: str) -> str:
    """The mend for a bot that ended of its own accord."""
    if status == 0:
        return (
            "One process plays many games: go on reading lines, and answering those with legal, "
            "until stdin ends."
        )
    if missing := _MISSING_MODULE.search(log):
        return (
            f"It imports {missing[1]}, which is not there. Nothing is installed for a bot, so put "
            "the module in the bot's folder."
        )
    if "Read-only file system" in log:
        return "A bot's own files are read-only. Write to /tmp."
    if "KeyError: 'legal'" in log:
        return "round_end and game_end have no legal and want no reply. Pass over such messages."
    where = "The end of its log should say why." if log.strip() else "It logged nothing."
    return f"{where} From a replay, `spar requests` gives the lines to debug it with."


# Names from release 0.1, kept for programs that use them.
headline = describe_fault
quoted = quote_line
meant_as_reply = get_stray_line_hint
after_exit = get_exit_hint
