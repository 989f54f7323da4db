"""One run of `spar tune`: the search, and then the confirmation."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

from matches.house_bots import HOUSE_PREFIX
from matches.local import RefereePool
from matches.params import Param
from matches.settings import MatchSettings
from matches.wording import pluralise
from spar.bot_argument import COPY_HINT
from spar.errors import UsageError
from spar.local_bots import LocalBot
from spar.output import escape, join_command
from spar.progress import show_progress
from spar.resume import check_outside_bots, list_conditions
from spar.tuning.games import TuningGames
from spar.tuning.journal import Journal, make_default_path
from spar.tuning.outcome import TuningOutcome
from viewer.formatting import use_minus_sign


@dataclass(frozen=True)
class TuningSession:
    settings: MatchSettings
    bot: LocalBot
    opponents: list[LocalBot]
    boards: int
    confirm_boards: int

    def __post_init__(self) -> None:
        if self.searched:
            return
        if any(param.is_tunable for param in self.bot.declared_params):
            raise UsageError("A parameter that is set with @ is not searched. Leave one unset.")
        if self.bot.argument.location.startswith(HOUSE_PREFIX):
            raise UsageError(f"A house bot has no parameters to tune. {COPY_HINT}")
        raise UsageError(
            f"{self.bot.argument.location} has no parameter with a range. Add one to its bot.toml:"
            "\n  [params]\n  nil_risk = { default = 0.3, min = 0.0, max = 1.0 }\n"
            "Or start from a bot that has some: spar new mybot --from house:counter"
        )

    @cached_property
    def searched(self) -> list[Param]:
        fixed = self.bot.argument.overrides
        return [p for p in self.bot.declared_params if p.is_tunable and p.name not in fixed]

    def open_journal(self, path: Path | None, is_seed_given: bool) -> Journal:
        check_outside_bots(path, "--resume", [self.bot, *self.opponents])
        conditions = {
            "the bot's files": self.bot.source_digest,
            "the values after @": self.bot.argument.overrides,
            "the opponents": [(bot.source_digest, bot.runnable.params) for bot in self.opponents],
            **list_conditions(self.settings),
            "--boards": self.boards,
        }
        return Journal(path or make_default_path(), conditions, self.settings.seed, is_seed_given)

    def run(self, pool: RefereePool, journal: Journal) -> TuningOutcome:
        # NumPy starts threads, so it is imported after the pool has forked.
        from spar.tuning.search import plan_search, search

        opponents = [bot.runnable for bot in self.opponents]
        opponent_count = max(len(opponents), 1)
        plan = plan_search(self.boards // opponent_count)
        if journal.results:
            _log(f"Continuing the run in {journal.path}.")
        else:
            _log(
                f"If this run is stopped, add --resume {join_command([journal.path])} to continue."
            )
        # With opponents, the defaults must play the confirmation's boards too.
        boards = plan.generations * plan.boards_per_generation
        boards += self.confirm_boards * (2 if opponents else 1)
        generations = []
        with show_progress(
            "games", boards * opponent_count * len(self.settings.rules.sides)
        ) as bar:
            games = TuningGames(pool, self.settings, self.bot.runnable, opponents, journal, bar)
            for generation in search(self.searched, plan, journal.seed, games.evaluate):
                generations.append(generation)
                points = use_minus_sign(f"{median(generation.scores):+z.1f}")
                candidates = pluralise(len(generation.scores), "candidate")
                _log(
                    f"Generation {len(generations)} of {plan.generations}: the median of "
                    f"{candidates} made {points} points per deal."
                )
            _log("Comparing the result with the defaults on fresh deals.")
            gain = games.confirm(generations[-1].estimate, self.confirm_boards)
        names = [bot.name for bot in opponents]
        return TuningOutcome(
            self.bot, self.searched, names, generations, gain, self.confirm_boards, journal.seed
        )


def _log(line: str) -> None:
    print(escape(line), file=sys.stderr)
