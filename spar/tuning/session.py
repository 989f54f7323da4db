"""One run of `spar tune`: the search, and then the confirmation."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

from matches.local import RefereePool
from matches.params import Param
from matches.settings import MatchSettings
from matches.wording import pluralise
from spar.errors import UsageError
from spar.local_bots import LocalBot
from spar.output import escape, join_command
from spar.progress import show_progress
from spar.tuning.games import TuningGames
from spar.tuning.journal import Journal, make_default_path
from spar.tuning.outcome import TuningOutcome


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
        folders = [Path(bot.argument.location).resolve() for bot in (self.bot, *self.opponents)]
        if path and any(map(path.resolve().is_relative_to, folders)) and path.name[:1] != ".":
            raise UsageError(
                f"{path} would become part of the bot. Give --resume a file outside the bot's "
                "folder, or one whose name begins with a dot."
            )
        settings = self.settings
        setup = {
            "the bot's files": self.bot.source_digest,
            "the values after @": self.bot.argument.overrides,
            "the opponents": [(bot.source_digest, bot.runnable.params) for bot in self.opponents],
            "the rules": settings.rules.to_dict(),
            "the clock": settings.clock.to_dict(),
            "the limits": (settings.limits.memory_mb, settings.start_seconds),
            "--boards": self.boards,
        }
        return Journal(path or make_default_path(), setup, settings.seed, is_seed_given)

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
                points = f"{median(generation.scores):+z.1f}".replace("-", "−")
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
