"""Explains bots' faults to their authors while a local match is being played."""

import sys
from textwrap import indent

from matches.local import GameReport, LocalMatch, game_name
from spar.output import escape, join_command

LOG_LINES_SHOWN = 12


class FaultPrinter:
    """Prints the first fault of each kind that a bot makes, as soon as it happens."""

    def __init__(self, to_stderr: bool) -> None:
        self._to_stderr = to_stderr
        self._seen: set[tuple[str, str]] = set()

    def print_new_faults(self, report: GameReport, match: LocalMatch) -> None:
        board, table = report.summary.board, report.summary.table
        for fault, log in zip(report.result.faults, report.log_ends, strict=True):
            name = report.seats[fault.seat].name
            if (name, fault.kind) in self._seen:
                continue
            self._seen.add((name, fault.kind))
            place = f"board {board}, table {table}, seat {fault.seat}"
            place += f", round {fault.round}" if fault.round else ""
            details = fault.message
            if last_lines := log.splitlines()[-LOG_LINES_SHOWN:]:
                details += "\nThe end of its log:\n" + indent("\n".join(last_lines), "  ")
            if match.replays:
                replay = join_command([match.replays / f"{game_name(board, table)}.json"])
                details += f"\nTo see its requests, run: spar requests {replay} --seat {fault.seat}"
            print(
                f"{escape(name)} made a fault ({fault.kind}) on {place}:",
                indent(escape(details, multiline=True), "  ") + "\n",
                sep="\n",
                file=sys.stderr if self._to_stderr else sys.stdout,
                flush=True,
            )
