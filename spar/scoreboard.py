"""Adds up a local match board by board, and prints the result as a table or as JSON."""

import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import IO

import msgspec
from msgspec.structs import asdict

from matches.local import GameReport, LocalMatch
from matches.settings import MatchSettings
from matches.summary import MatchStanding, Stats, board_results, rank_bots
from matches.wording import pluralise
from ranking.gauntlet_score import BoardScore, GauntletScore, estimate_score, score_board
from ranking.sequential import Estimate
from spades.match_scoring import MatchTotals, WonOn, find_deciding_total
from spar.output import escape, join_command, make_console
from spar.stats_table import add_stats, make_stats_table
from viewer.formatting import use_minus_sign


class Scoreboard:
    def __init__(self, match: LocalMatch) -> None:
        self._match = match
        self.names = [player.name for player in match.players]
        self.totals = [Stats() for _ in self.names]
        self.boards = 0
        # For each side, a histogram, which needs little memory however long the match is.
        self._scores = [Counter[BoardScore]() for _ in match.terms.rules.sides]

    def add(self, games: Sequence[GameReport]) -> None:
        """Count a board, given its game at each table."""
        self.boards += 1
        self.totals = add_stats(self.totals, games)
        [board] = board_results(game.summary for game in games)
        # If there is a bot for each seat, the first bot of a side stands for that side.
        sides = len(self._scores)
        for side, scores in enumerate(self._scores):
            ranks = [table[side:sides] + table[:side] for table in board.ranks]
            points = board.points and board.points[side:]
            has_faulted = any(bot % sides == side for bot in board.faulted)
            scores[score_board(ranks, points, has_faulted, self._match.terms.rules)] += 1

    def estimate(self) -> list[GauntletScore]:
        """Return the win share and the points per deal of each bot's side. It needs a board."""
        by_side = [estimate_score(list(scores.elements())) for scores in self._scores]
        return by_side * (len(self.names) // len(by_side))

    def format_running_score(self) -> str:
        scores = zip(self.names, self.totals, strict=True)
        return "  ".join(f"{escape(name)} {stats.wins}" for name, stats in scores)

    def print(self) -> None:
        settings, out = self._match.terms, make_console()
        standings, scores = rank_bots(self.totals), self.estimate()
        order = sorted(range(len(self.names)), key=lambda bot: standings[bot].rank)
        out.print(self._describe_result(standings), style="bold", end="\n\n")
        table = make_stats_table(
            [self.names[bot] for bot in order],
            [self.totals[bot] for bot in order],
            _make_interval_rows([scores[bot] for bot in order]),
        )
        out.print(table)
        rules = settings.rules.name or "custom"
        length = f"{pluralise(self.boards, 'board')} ({pluralise(self.totals[0].games, 'game')})"
        print(f"\nThe bots played {length} under {rules} rules.")
        if self.boards < len(self._match.boards):
            print(f"The match was stopped. It was to have {len(self._match.boards):,} boards.")
        if scores[order[0]].win_share.low <= 1 / len(self._scores):
            print("This result may be luck. To play until it is clear, use: spar duel")
        print_seed_hint(settings)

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


def print_seed_hint(settings: MatchSettings) -> None:
    if not settings.given_boards:
        print(f"To play the same deals again, add: --seed {join_command([escape(settings.seed)])}")


def _make_interval_rows(scores: Sequence[GauntletScore]) -> Iterable[Sequence[str]]:
    columns = [
        (*_format_estimate(score.win_share, ".0%"), *_format_estimate(score.points, "+z.1f"))
        for score in scores
    ]
    labels = ("Win share", "  95% interval", "Lead per deal", "  95% interval")
    return zip(labels, *columns, strict=True)


def _format_estimate(estimate: Estimate | None, spec: str) -> tuple[str, str]:
    if estimate is None:
        return "-", "-"
    value, low, high = (use_minus_sign(format(each, spec)) for each in estimate)
    return value, f"{low} to {high}"


def make_json_estimate(name: str, estimate: Estimate | None, decimals: int) -> dict[str, object]:
    values = [round(value, decimals) for value in estimate] if estimate else [None] * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


class JsonReport:
    """The output of `--json`. Games are buffered in the file `spool`, to keep memory use flat."""

    def __init__(self, match: LocalMatch, spool: IO[bytes]) -> None:
        self._match = match
        self._spool = spool

    def add(self, games: Sequence[GameReport]) -> None:
        for report in games:
            board, table = report.summary.board, report.summary.table
            game = {"board": board, "table": table, "seats": report.seats, "result": report.result}
            self._spool.write((b", " if self._spool.tell() else b"") + _encode_json(game))

    def print(self, scoreboard: Scoreboard) -> None:
        settings, totals = self._match.terms, scoreboard.totals
        scores = scoreboard.estimate() if scoreboard.boards else [None] * len(totals)
        rows = zip(scoreboard.names, rank_bots(totals), totals, scores, strict=True)
        head = {
            "bots": scoreboard.names,
            "rules": settings.rules,
            "clock": settings.clock,
            "limits": settings.resource_limits,
            "seed": settings.seed,
            "boards": scoreboard.boards,
            "standings": [
                {"bot": name, **asdict(standing), "stats": asdict(stats)}
                | make_json_estimate("win_share", score.win_share if score else None, 4)
                | make_json_estimate("points_per_deal", score.points if score else None, 2)
                for name, standing, stats, score in rows
            ],
        }
        out = sys.stdout.buffer
        out.write(_encode_json(head).removesuffix(b"}") + b', "games": [')
        self._spool.seek(0)
        shutil.copyfileobj(self._spool, out)
        out.write(b"]}\n")
        out.flush()


def _encode_json(value: object) -> bytes:
    return json.dumps(msgspec.to_builtins(value)).encode()
