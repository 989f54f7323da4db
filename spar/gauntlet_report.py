"""The standings of `spar gauntlet`, as text and as JSON."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from matches.settings import MatchSettings
from matches.wording import pluralise
from ranking.sequential import Estimate
from spar.gauntlet import (
    PairingResult,
    estimate_candidate,
    estimate_lead,
    format_estimate,
)
from spar.output import escape, make_console, make_table
from spar.scoreboard import make_json_estimate, print_seed_hint


class _Standing(NamedTuple):
    bot: str
    # One for each opponent.
    results: Sequence[PairingResult]
    points: Estimate | None


class GauntletReport:
    def __init__(
        self,
        settings: MatchSettings,
        opponents: Sequence[str],
        results: dict[str, list[PairingResult]],
    ) -> None:
        self._settings, self._opponents = settings, opponents
        standings = [
            _Standing(bot, each, estimate_candidate(each)) for bot, each in results.items()
        ]
        self._standings = sorted(standings, key=lambda s: -s.points.value if s.points else math.inf)
        best, *others = self._standings
        self._boards = len(best.results[0].boards)
        self._leads = [estimate_lead(other.results, best.results) for other in others]

    def to_json(self) -> dict[str, Any]:
        standings = [
            {
                "bot": standing.bot,
                **self._describe(standing.results),
                **make_json_estimate("difference", lead, 2),
                "opponents": [
                    {"bot": opponent, **self._describe([result])}
                    for opponent, result in zip(self._opponents, standing.results, strict=True)
                ],
            }
            for standing, lead in zip(
                self._standings, [Estimate(0, 0, 0), *self._leads], strict=True
            )
        ]
        return {
            "rules": self._settings.rules.to_dict(),
            "seed": self._settings.seed,
            "boards": self._boards,
            "opponents": self._opponents,
            "standings": standings,
        }

    def print(self) -> None:
        out = make_console()
        out.print(escape(self._describe_winner()) + "\n", style="bold", soft_wrap=True)
        has_faults = any(result.faults for each in self._standings for result in each.results)
        table = make_table("Bot", ">Games won", ">Points per deal", *[">Faults"] * has_faults)
        for standing in self._standings:
            totals = self._describe(standing.results)
            won = f"{totals['wins']:,} of {totals['games']:,}"
            faults = [str(totals["faults"])] * has_faults
            table.add_row(escape(standing.bot), won, format_estimate(standing.points), *faults)
        out.print(table, "")
        if self._leads:
            table = make_table("Bot", ">Compared with the first")
            for standing, lead in zip(self._standings[1:], self._leads, strict=True):
                table.add_row(escape(standing.bot), format_estimate(lead))
            out.print(table, "")
        if len(self._opponents) > 1:
            table = make_table(
                "Points per deal against", *(f">{escape(o)}" for o in self._opponents)
            )
            for standing in self._standings:
                each = (estimate_candidate([result]) for result in standing.results)
                table.add_row(escape(standing.bot), *(format_estimate(p).split()[0] for p in each))
            out.print(table, "")
        opponents = escape(", ".join(self._opponents))
        print(f"Each bot played the same {pluralise(self._boards, 'board')} against {opponents}.")
        print_seed_hint(self._settings)

    def _describe(self, results: Sequence[PairingResult]) -> dict[str, Any]:
        return {
            "games": self._boards * len(results) * len(self._settings.rules.sides),
            "wins": sum(result.wins for result in results),
            "faults": sum(result.faults for result in results),
            **make_json_estimate("points", estimate_candidate(results), 2),
        }

    def _describe_winner(self) -> str:
        best = self._standings[0]
        if best.points is None:
            return "An opponent made a fault on every board, so the points are unknown."
        if not self._leads:
            return f"{best.bot} made {format_estimate(best.points)} points per deal."
        if all(lead and lead.high < 0 for lead in self._leads):
            return f"{best.bot} made the most points per deal, by a clear margin."
        return f"{best.bot} came first, but that may be luck. More boards would tell."
