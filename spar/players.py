"""From the BOTs on a command line to players, and telling their authors of faults."""

import shlex
import sys
from collections.abc import Sequence
from textwrap import indent

from matches.local import GameReport, LocalMatch, game_name
from matches.packages import PackageError, bot_name, prepare
from matches.packages.errors import NoSuchBot
from matches.settings import RunnableBot
from sandbox import open_sandbox
from spar.errors import Failure
from spar.output import plain

LOG_LINES_SHOWN = 12


def prepare_players(bots: Sequence[str], sandbox_name: str) -> list[RunnableBot]:
    """Each bot loaded and built, under a name of its own."""
    programs = {}
    with open_sandbox(sandbox_name) as sandbox:
        for bot in dict.fromkeys(bots):
            try:
                programs[bot] = prepare(bot, sandbox)
            except NoSuchBot:
                raise
            except PackageError as error:
                raise Failure(f"{plain(bot)}: {error}") from None
    return [RunnableBot(name, programs[bot]) for name, bot in zip(_names(bots), bots, strict=True)]


def _names(bots: Sequence[str]) -> list[str]:
    stems = [bot_name(bot).encode(errors="replace").decode() for bot in bots]
    names: list[str] = []
    for stem in stems:
        name, number = stem, 1
        while name in names or (number > 1 and name in stems):
            number += 1
            name = f"{stem}-{number}"
        names.append(name)
    return names


class FaultTeller:
    """Explains the first fault of each kind that a bot makes, as soon as it happens."""

    def __init__(self, to_stderr: bool) -> None:
        self._to_stderr = to_stderr
        self._told: set[tuple[str, str]] = set()

    def tell(self, report: GameReport, match: LocalMatch) -> None:
        board, table = report.summary.board, report.summary.table
        for fault, log in zip(report.result.faults, report.log_ends, strict=True):
            name = report.seats[fault.seat].name
            if (name, fault.kind) in self._told:
                continue
            self._told.add((name, fault.kind))
            place = f"board {board}, table {table}, seat {fault.seat}"
            place += f", round {fault.round}" if fault.round else ""
            details = fault.message
            if ending := log.splitlines()[-LOG_LINES_SHOWN:]:
                details += "\nIts log ends:\n" + indent("\n".join(ending), "  ")
            if match.replays:
                replay = shlex.quote(str(match.replays / f"{game_name(board, table)}.json"))
                details += f"\nAll that it was sent: spar requests {replay} --seat {fault.seat}"
            print(
                f"{plain(name)}: {fault.kind} at {place}",
                indent(plain(details, lines=True), "  ") + "\n",
                sep="\n",
                file=sys.stderr if self._to_stderr else sys.stdout,
                flush=True,
            )
