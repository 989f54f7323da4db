"""A checklist on a terminal, whether this machine made it or an arena did."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from spar.output import console, plain

if TYPE_CHECKING:
    from matches.packages import CheckFailure, CheckStep


def print_steps(steps: Iterable["CheckStep"]) -> None:
    from rich.text import Text

    out = console()
    for step in steps:
        mark = ("  ok  ", "green") if step.ok else ("FAIL  ", "bold red")
        line = Text.assemble(mark, (f"{plain(step.name):<12}", "bold"), plain(step.detail))
        out.print(line, soft_wrap=True)


def print_failure(failure: "CheckFailure") -> None:
    out = console()
    parts = {
        "": failure.message,
        "It was sent:": failure.request,
        "It replied:": failure.reply or (failure.request and "(nothing)"),
        "The build's log:" if failure.kind == "build" else "The end of its log:": failure.stderr,
        "The likely mend:": failure.mend,
    }
    for heading, text in parts.items():
        if text:
            out.print(f"\n{heading}" if heading else "", style="bold")
            # Never folded, so that a request can be copied and piped into the bot.
            out.print(plain(text.rstrip(), lines=True), soft_wrap=True)
