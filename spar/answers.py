"""Puts questions to a bot in a sandbox, and prints what it answered."""

import re
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from textwrap import indent
from threading import Event
from typing import NamedTuple

from matches.connection import BotConnection
from matches.faults import BotFault
from matches.local import usable_cores
from matches.protocol import Message
from matches.settings import RunnableBot
from matches.stopping import make_stop_check
from sandbox import Sandbox, open_sandbox
from spar.output import escape
from spar.questions import Question

LOG_LINES_SHOWN = 20
_PDB_OUTPUT = re.compile(r"^> .*\(\d+\).*\n-> |\(Pdb\)|BdbQuit", re.MULTILINE)


class BotAnswer(NamedTuple):
    """A bot's action, or else the explanation of its fault."""

    action: int | str | None
    note: str | None = None
    log: str = ""  # What the bot printed while it decided.
    fault: str | None = None

    @classmethod
    def from_fault(cls, fault: BotFault, at: Message, question: Question, log: str) -> "BotAnswer":
        text = fault.message(at)
        if _PDB_OUTPUT.search(log):
            text = "The bot stopped at a breakpoint. To use the debugger, add --debug."
        elif at is not question.request and at["type"] != "hello":
            text += "\nThis was an earlier request of the game. To skip those, add --alone."
        return cls(None, log=log, fault=text)


def ask_all(
    bot: RunnableBot, questions: Iterable[Question], sandbox_name: str, cores: int | None = None
) -> Generator[BotAnswer, None, None]:
    """Yield the answers in order. Each comes from a new process, so none depends on another."""
    is_stopped = Event()
    check_stop = make_stop_check(is_stopped.is_set)
    with open_sandbox(sandbox_name) as sandbox, ThreadPoolExecutor(cores or usable_cores()) as pool:
        try:
            yield from pool.map(lambda each: _ask(bot, each, sandbox, check_stop), questions)
        finally:
            is_stopped.set()


def _ask(
    bot: RunnableBot, question: Question, sandbox: Sandbox, check_stop: Callable[[], None]
) -> BotAnswer:
    connection = BotConnection(bot, question.settings, sandbox, lambda _: check_stop())
    with closing(connection):
        connection.begin_game()
        log = ""
        for message in question.list_messages(bot):
            if "legal" not in message:
                connection.tell(message)
                continue
            log = connection.take_log()
            try:
                bank_ms = message.get("bank_ms", question.settings.clock.bank_ms)
                action, _, note = connection.ask(message, bank_ms)
            except BotFault as fault:
                return BotAnswer.from_fault(fault, message, question, log + connection.take_log())
        return BotAnswer(action, note, connection.take_log())


def format_details(answer: BotAnswer) -> str:
    """Return the note, the fault and the end of the log, each line indented and ended."""
    parts = [answer.note and f"Note: {answer.note}", answer.fault]
    if lines := answer.log.splitlines():
        title = "The end of its log:" if len(lines) > LOG_LINES_SHOWN else "Its log:"
        parts += [title, indent("\n".join(lines[-LOG_LINES_SHOWN:]), "  ")]
    return indent(escape("".join(f"{part}\n" for part in parts if part), multiline=True), "  ")
