"""Scores sets of parameters by playing games, or by finding their results in the journal."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from matches.local import GameReport, LocalMatch, RefereePool
from matches.params import Params, format_overrides
from matches.settings import MatchSettings, RunnableBot
from ranking.sequential import Estimate
from spar.errors import CommandError
from spar.fault_output import FaultPrinter
from spar.gauntlet import (
    PairingResult,
    estimate_candidate,
    estimate_lead,
    make_batches,
    play_batches,
)
from spar.progress import ProgressBar
from spar.tuning.journal import Journal


@dataclass
class TuningGames:
    """`bot` has the defaults. Without `opponents`, it is also the opponent."""

    pool: RefereePool
    settings: MatchSettings
    bot: RunnableBot
    opponents: Sequence[RunnableBot]
    journal: Journal
    bar: ProgressBar
    _fault_printer: FaultPrinter = field(default_factory=lambda: FaultPrinter(to_stderr=True))
    _faults_shown: set[tuple[int, str]] = field(default_factory=set)

    def evaluate(self, generation: int, candidates: list[Params], boards: int) -> list[float]:
        """Return each candidate's points per deal. All play the same deals, which are new."""
        results = self._play(f"search/{generation}", candidates, boards)
        is_all_faults = all(r.boards_with_faults == boards for each in results for r in each)
        if is_all_faults and generation == 1:
            raise CommandError(
                "Every board had a fault, so there is nothing to measure. Fix the fault first."
            )
        points = [estimate_candidate(each) for each in results]
        # A candidate whose opponent spoilt all its boards counts as an average one.
        average = fmean([each.value for each in points if each] or [0])
        return [each.value if each else average for each in points]

    def confirm(self, params: Params, boards: int) -> Estimate | None:
        """Estimate the gain over the defaults, on deals that played no part in the search."""
        if self.bot.params | params == self.bot.params:
            return Estimate(0.0, 0.0, 0.0)
        if self.opponents:
            return estimate_lead(*self._play("confirm", [params, {}], boards))
        return estimate_candidate(*self._play("confirm", [params], boards))

    def _play(self, stage: str, candidates: list[Params], boards: int) -> list[list[PairingResult]]:
        """Return each candidate's result against each opponent."""
        settings = replace(self.settings, seed=f"{self.journal.seed}/{stage}")
        batches: dict[str, LocalMatch] = {}

        def plan(params: Params, column: int, opponent: RunnableBot) -> list[str]:
            name = (self.bot.name.partition("@")[0] + format_overrides(params))[:2000]
            candidate = replace(self.bot, name=name, params=self.bot.params | params)
            digest = hashlib.sha256(repr(params).encode()).hexdigest()[:16]
            planned = {
                f"{stage}/{digest}/{column}/{batch.boards[0]}-{batch.boards[-1]}": batch
                for batch in make_batches(settings, candidate, opponent, boards)
            }
            batches.update(planned)
            return list(planned)

        opponents = list(enumerate(self.opponents or [self.bot]))
        keys = [[plan(params, *each) for each in opponents] for params in candidates]
        done = self.journal.results
        missing = [key for key in batches if key not in done]
        for key in batches.keys() - missing:
            for _ in range(len(batches[key].boards) * len(settings.rules.sides)):
                self.bar.advance()
        for index, result in play_batches(self.pool, [batches[k] for k in missing], self._on_game):
            self.journal.add(missing[index], result)
        return [[sum((done[k] for k in each), PairingResult()) for each in row] for row in keys]

    def _on_game(self, report: GameReport, match: LocalMatch) -> None:
        # Every candidate has another name, and the same fault would be shown for each.
        if not self._faults_shown.issuperset(report.summary.faults):
            self._faults_shown.update(report.summary.faults)
            self._fault_printer.print_new_faults(report, match)
        self.bar.advance()
