"""Adds up a local match game by game, and prints the result as a table or as JSON."""

import json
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
from spar.output import escape, join_command, make_console, make_table


class Scoreboard:
    def __init__(self, match: LocalMatch) -> None:
        self._match = match
        self.names = [player.name for player in match.players]
        self.totals = [Stats() for _ in self.names]

    def add(self, report: GameReport) -> None:
        games = report.summary.stats
        self.totals = [total + game for total, game in zip(self.totals, games, strict=True)]

    def format_running_score(self) -> str:
        scores = zip(self.names, self.totals, strict=True)
        return "  ".join(f"{escape(name)} {stats.wins}" for name, stats in scores)

    def print(self) -> None:
        settings, out = self._match.terms, make_console()
        standings = rank_bots(self.totals)
        order = sorted(range(len(self.names)), key=lambda bot: standings[bot].rank)
        out.print(self._describe_result(standings), style="bold", end="\n\n")
        table = make_table("", *(f">{escape(self.names[bot])}" for bot in order))
        for label, *cells in zip(
            _ROW_LABELS, *(_format_stats(self.totals[b]) for b in order), strict=True
        ):
            is_red = label == "Faults" and any(stats.faults for stats in self.totals)
            table.add_row(label, *map(Text, cells), style="red" if is_red else None)
        out.print(table)
        rules = settings.rules.name or "custom"
        boards, games = len(self._match.boards), self.totals[0].games
        length = f"{pluralise(boards, 'board')} ({pluralise(games, 'game')})"
        print(f"\nThe bots played {length} under {rules} rules.")
        print(f"To play the same deals again, add: --seed {join_command([escape(settings.seed)])}")

    def _describe_result(self, standings: Sequence[MatchStanding]) -> str:
        sides = len(self._match.terms.rules.sides)
        names = [" and ".join(map(escape, self.names[side::sides])) for side in range(sides)]
        (best, winner), (second, other), *rest = sorted(
            zip(standings, names, strict=False), key=lambda side: side[0].rank
        )
        won_on = find_deciding_total(
            [MatchTotals(s.wins, s.faults, s.points) for s in (best, second)]
        )
        if won_on is None:
            return f"{winner} drew with {other}. They were equal on games won, faults and points."
        if won_on != WonOn.GAMES:
            how = "fewer faults" if won_on == WonOn.FAULTS else "more points"
            return f"{winner} beat {other} with {how}. Each won {pluralise(best.wins, 'game')}."
        if rest:
            return f"{winner} won with {best.wins:,} of {pluralise(self.totals[0].games, 'game')}."
        return f"{winner} beat {other} by {pluralise(best.wins, 'game')} to {second.wins:,}."


_ROW_LABELS = (
    "Games won",
    "Faults",
    "Points per round",
    "Contracts made",
    "Tricks bid / taken",
    "Bags per round",
    "Nils made",
    "Time per decision",
)


def _format_stats(stats: Stats) -> list[str]:
    rounds = stats.rounds
    return [
        f"{stats.wins:,}",
        "\n".join(f"{count:,} {kind}" for kind, count in stats.faults.items()) or "0",
        f"{stats.points / rounds:.1f}".replace("-", "−") if rounds else "-",
        f"{stats.contracts_made / stats.contracts:.0%}" if stats.contracts else "-",
        f"{stats.bid / rounds:.1f} / {stats.tricks / rounds:.1f}" if rounds else "-",
        f"{stats.bags / rounds:.2f}" if rounds else "-",
        f"{stats.nils_made:,} of {stats.nils:,}" if stats.nils else "-",
        _format_mean_time(stats) if stats.decisions else "-",
    ]


def _format_mean_time(stats: Stats) -> str:
    mean = stats.ms / stats.decisions
    return f"{mean:.0f} ms" if mean >= 1 else "under 1 ms"


class JsonReport:
    """The output of `--json`. Games are buffered in the file `spool`, to keep memory use flat."""

    def __init__(self, match: LocalMatch, spool: IO[bytes]) -> None:
        self._match = match
        self._spool = spool
        self._tables = len(match.terms.rules.sides)
        self._offsets = array("Q", [0]) * (len(match.boards) * self._tables)

    def add(self, report: GameReport) -> None:
        board, table = report.summary.board, report.summary.table
        game = {"board": board, "table": table, "seats": report.seats, "result": report.result}
        self._offsets[(board - 1) * self._tables + table] = self._spool.tell()
        self._spool.write(_encode_json(game) + b"\n")

    def print(self, scoreboard: Scoreboard) -> None:
        settings, totals = self._match.terms, scoreboard.totals
        rows = zip(scoreboard.names, rank_bots(totals), totals, strict=True)
        head = {
            "bots": scoreboard.names,
            "rules": settings.rules,
            "clock": settings.clock,
            "limits": settings.resource_limits,
            "seed": settings.seed,
            "standings": [
                {"bot": name, **asdict(standing), "stats": asdict(stats)}
                for name, standing, stats in rows
            ],
        }
        out = sys.stdout.buffer
        out.write(_encode_json(head).removesuffix(b"}") + b', "games": [')
        for index, offset in enumerate(self._offsets):
            self._spool.seek(offset)
            out.write((b", " if index else b"") + self._spool.readline().rstrip())
        out.write(b"]}\n")
        out.flush()


def _encode_json(value: object) -> bytes:
    return json.dumps(msgspec.to_builtins(value)).encode()
