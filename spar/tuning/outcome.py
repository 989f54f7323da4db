"""What a run of `spar tune` found, as text and as JSON."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from matches.params import Param, format_overrides, format_value
from matches.wording import pluralise
from ranking.sequential import Estimate
from spar.gauntlet import format_estimate
from spar.local_bots import LocalBot
from spar.output import escape, join_command, make_console, make_table
from spar.scoreboard import make_json_estimate

if TYPE_CHECKING:
    from spar.tuning.search import Generation


@dataclass(frozen=True)
class TuningOutcome:
    bot: LocalBot
    searched: list[Param]
    opponents: list[str]
    generations: list["Generation"]
    # Points per deal over the defaults. None if an opponent's faults spoilt every board.
    gain: Estimate | None
    confirm_boards: int
    seed: str

    @property
    def verdict(self) -> Literal["better", "worse", "unclear", "unchanged"]:
        if all(self.generations[-1].estimate[p.name] == p.default for p in self.searched):
            return "unchanged"
        if self.gain and self.gain.low > 0:
            return "better"
        return "worse" if self.gain and self.gain.high < 0 else "unclear"

    @property
    def headline(self) -> str:
        gain = f"{format_estimate(self.gain)} points per deal"
        return {
            "better": f"The values found are better than the defaults: {gain}.",
            "worse": f"The values found are worse than the defaults: {gain}.",
            "unclear": f"The values found are not clearly better than the defaults: {gain}.",
            "unchanged": "The search found nothing better than the defaults.",
        }[self.verdict]

    @property
    def argument(self) -> str:
        """The tuned bot as a BOT argument."""
        fixed = {name: self.bot.runnable.params[name] for name in self.bot.argument.overrides}
        return self.bot.argument.location + format_overrides(fixed | self.generations[-1].estimate)

    @property
    def search_boards(self) -> int:
        boards = sum(each.boards * len(each.candidates) for each in self.generations)
        return boards * max(len(self.opponents), 1)

    def to_json(self) -> dict[str, Any]:
        return {
            "params": self.bot.runnable.params | self.generations[-1].estimate,
            **make_json_estimate("points", self.gain, 2),
            "verdict": self.verdict,
            "defaults": self.bot.runnable.params,
            "bot": self.argument,
            "opponents": self.opponents,
            "boards": self.search_boards,
            "confirm_boards": 0 if self.verdict == "unchanged" else self.confirm_boards,
            "seed": self.seed,
        }

    def print(self) -> None:
        out = make_console()
        out.print(f"\n{self.headline}\n", style="bold", soft_wrap=True)
        table = make_table("Parameter", ">Default", ">Found", ">Range", "")
        for param in self.searched:
            assert param.range
            found = self.generations[-1].estimate[param.name]
            limits = " to ".join(map(format_value, param.range))
            is_at_end = found in param.range and not isinstance(found, bool)
            values = map(format_value, (param.default, found))
            table.add_row(param.name, *values, limits, "at the range's end" * is_at_end)
        out.print(table, "")
        print(f"The search played {pluralise(self.search_boards, 'board')}.", end=" ")
        if self.verdict == "unchanged":
            print("More boards or wider ranges may find a gain.")
            return
        boards = pluralise(self.confirm_boards, "fresh board")
        against = f" against {', '.join(self.opponents)}" if self.opponents else ""
        print(escape(f"The result was measured on {boards}{against}."))
        if self.verdict == "better":
            print("To make these values the defaults, run:")
            print(escape(f"  {join_command(['spar', 'params', self.argument, '--save'])}"))
        else:
            print("Keep the defaults. A search with more --boards can find smaller gains.")
