"""A local match's result: added up game by game, and printed for people or as JSON."""

import json
import shlex
import sys
from array import array
from collections.abc import Sequence
from typing import IO

import msgspec
from msgspec.structs import asdict
from rich.text import Text

from matches.local import GameReport, LocalMatch
from matches.summary import MatchStanding, Stats, rank_bots
from matches.wording import pluralise
from spades.match_scoring import MatchTotals, WonOn, find_deciding_total
from spar.output import console, plain, table


class Scoreboard:
    def __init__(self, match: LocalMatch) -> None:
        self._match = match
        self.names = [player.name for player in match.players]
        self.totals = [Stats() for _ in self.names]

    def add(self, report: GameReport) -> None:
        games = report.summary.stats
        self.totals = [total + game for total, game in zip(self.totals, games, strict=True)]

    def running_score(self) -> str:
        scores = zip(self.names, self.totals, strict=True)
        return "  ".join(f"{plain(name)} {stats.wins}" for name, stats in scores)

    def print(self) -> None:
        terms, out = self._match.terms, console()
        standings = rank_bots(self.totals)
        order = sorted(range(len(self.names)), key=lambda bot: standings[bot].rank)
        out.print(self._verdict(standings), style="bold", end="\n\n")
        grid = table("", *(f">{plain(self.names[bot])}" for bot in order))
        for label, *cells in zip(_LABELS, *(_column(self.totals[b]) for b in order), strict=True):
            is_bad = label == "Faults" and any(stats.faults for stats in self.totals)
            grid.add_row(label, *map(Text, cells), style="red" if is_bad else None)
        out.print(grid)
        rules = terms.rules.name or "your rules"
        boards, games = len(self._match.boards), self.totals[0].games
        print(f"\n{pluralise(games, 'game')} of {rules}, on {pluralise(boards, 'board')}.")
        print(f"For the same deals again: --seed {shlex.quote(plain(terms.seed))}")

    def _verdict(self, standings: Sequence[MatchStanding]) -> str:
        sides = len(self._match.terms.rules.sides)
        names = [" and ".join(map(plain, self.names[side::sides])) for side in range(sides)]
        (best, winner), (second, other), *rest = sorted(
            zip(standings, names, strict=False), key=lambda side: side[0].rank
        )
        won_on = find_deciding_total(
            [MatchTotals(s.wins, s.faults, s.points) for s in (best, second)]
        )
        if won_on is None:
            return f"A draw between {winner} and {other}: level on games, faults and points."
        if won_on != WonOn.GAMES:
            how = "fewer faults" if won_on == WonOn.FAULTS else "points"
            return f"{winner} won on {how}, level with {other} at {pluralise(best.wins, 'game')}."
        if rest:
            return f"{winner} won, with {best.wins:,} of {pluralise(self.totals[0].games, 'game')}."
        return f"{winner} beat {other} by {pluralise(best.wins, 'game')} to {second.wins:,}."


_LABELS = (
    "Games won",
    "Faults",
    "Points a round",
    "Contracts made",
    "Tricks bid, taken",
    "Bags a round",
    "Nils made",
    "Time a decision",
)


def _column(stats: Stats) -> list[str]:
    rounds = stats.rounds
    return [
        f"{stats.wins:,}",
        "\n".join(f"{count:,} {kind}" for kind, count in stats.faults.items()) or "0",
        f"{stats.points / rounds:.1f}" if rounds else "-",
        f"{stats.contracts_made / stats.contracts:.0%}" if stats.contracts else "-",
        f"{stats.bid / rounds:.1f}, {stats.tricks / rounds:.1f}" if rounds else "-",
        f"{stats.bags / rounds:.2f}" if rounds else "-",
        f"{stats.nils_made:,} of {stats.nils:,}" if stats.nils else "-",
        _mean_time(stats) if stats.decisions else "-",
    ]


def _mean_time(stats: Stats) -> str:
    mean = stats.ms / stats.decisions
    return f"{mean:.0f} ms" if mean >= 1 else "under 1 ms"


class JsonReport:
    """The document of `--json`. Games wait in `spool`, a file, so that memory stays flat."""

    def __init__(self, match: LocalMatch, spool: IO[bytes]) -> None:
        self._match = match
        self._spool = spool
        self._tables = len(match.terms.rules.sides)
        self._offsets = array("Q", [0]) * (len(match.boards) * self._tables)

    def add(self, report: GameReport) -> None:
        board, table = report.summary.board, report.summary.table
        game = {"board": board, "table": table, "seats": report.seats, "result": report.result}
        self._offsets[(board - 1) * self._tables + table] = self._spool.tell()
        self._spool.write(_ascii_json(game) + b"\n")

    def print(self, scoreboard: Scoreboard) -> None:
        terms, totals = self._match.terms, scoreboard.totals
        rows = zip(scoreboard.names, rank_bots(totals), totals, strict=True)
        head = {
            "bots": scoreboard.names,
            "rules": terms.rules,
            "clock": terms.clock,
            "seed": terms.seed,
            "standings": [
                {"bot": name, **asdict(standing), "stats": asdict(stats)}
                for name, standing, stats in rows
            ],
        }
        out = sys.stdout.buffer
        out.write(_ascii_json(head).removesuffix(b"}") + b', "games": [')
        for index, offset in enumerate(self._offsets):
            self._spool.seek(offset)
            out.write((b", " if index else b"") + self._spool.readline().rstrip())
        out.write(b"]}\n")
        out.flush()


def _ascii_json(value: object) -> bytes:
    return json.dumps(msgspec.to_builtins(value)).encode()
