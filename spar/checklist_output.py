"""Prints a checklist, whether it comes from this machine or from an arena."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from spar.output import escape, make_console

if TYPE_CHECKING:
    from matches.packages import CheckFailure, CheckStep


def print_steps(steps: Iterable["CheckStep"]) -> None:
    from rich.text import Text

    out = make_console()
    for step in steps:
        mark = ("  ok  ", "green") if step.ok else ("FAIL  ", "bold red")
        line = Text.assemble(mark, (f"{escape(step.name):<12}", "bold"), escape(step.detail))
        out.print(line, soft_wrap=True)


def print_failure(failure: "CheckFailure") -> None:
    out = make_console()
    log_heading = "The build log:" if failure.kind == "build" else "The end of the bot's log:"
    sections = {
        "": failure.message,
        "The request to the bot:": failure.request,
        "The bot's reply:": failure.reply or (failure.request and "(nothing)"),
        log_heading: failure.stderr,
        "How to fix it:": failure.mend,
    }
    for heading, text in sections.items():
        if text:
            out.print(f"\n{heading}" if heading else "", style="bold")
            # Lines are not wrapped, so that a request can be copied and piped into the bot.
            out.print(escape(text.rstrip(), multiline=True), soft_wrap=True)
