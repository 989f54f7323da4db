"""A bot's part of the report, and the words that the terminal and the page share."""

from collections.abc import Mapping
from typing import NamedTuple

from matches.wording import pluralise
from spades import ScoreLine
from viewer import formatting
from viewer.report.advice import Advice, advise
from viewer.report.bots import BotReport, report_bots
from viewer.report.decisions import BotDecisions
from viewer.report.games import Board, Bot
from viewer.report.worst_deals import Holding, WorstDeal, find_worst_deals


class Section(NamedTuple):
    report: BotReport
    advice: Advice | None
    example: WorstDeal | None  # The deal that best shows what the advice is about.
    worst_deals: list[WorstDeal]
    decisions: BotDecisions | None  # If any of its games has a review.

    @property
    def summary(self) -> str:
        report = self.report
        return (
            f"Won {report.wins:,} of {pluralise(report.games, 'game')} "
            f"({pluralise(report.own.deals, 'deal')}, {formatting.format_rules(report.bot.rules)})."
        )

    @property
    def warning(self) -> str | None:
        """What limits the comparison of points, if anything does."""
        report = self.report
        if not report.boards:
            return "Every board had a fault, so points are not compared."
        if report.partial_boards:
            return (
                f"A table is missing from {report.partial_boards:,} of "
                f"{pluralise(len(report.boards), 'board')}, so luck does not cancel there."
            )
        return None

    @property
    def review_warnings(self) -> list[str]:
        report = self.report
        return self.decisions.list_warnings(report.games, report.wins) if self.decisions else []


def build_sections(
    boards: list[Board], worst_count: int, decisions: Mapping[Bot, BotDecisions] | None = None
) -> list[Section]:
    decisions = decisions or {}
    reports = {report.bot: report for report in report_bots(boards)}
    advice = {bot: advise(report) for bot, report in reports.items()}
    causes = {bot: each.cause for bot, each in advice.items() if each}
    worst_deals, examples = find_worst_deals(boards, worst_count, causes)
    return [
        Section(
            report, advice[bot], examples.get(bot), worst_deals.get(bot, []), decisions.get(bot)
        )
        for bot, report in reports.items()
    ]


def format_points(points: float) -> str:
    return formatting.use_minus_sign(f"{points:+z.1f}")


def format_line(line: ScoreLine) -> str:
    """Return a score line with no bag penalty, which depends on earlier deals."""
    nils = [f"{'blind ' * nil.blind}nil {'made' if nil.made else 'failed'}" for nil in line.nils]
    took = f"took {line.tricks}{'' if line.made else ', set'}"
    return ", ".join([*([f"bid {line.contract}"] if line.contract else []), took, *nils])


def name_cards(holding: Holding) -> str:
    directions = formatting.get_seat_directions(holding.game.rules)
    return "–".join(directions[seat] for seat in holding.game.rules.sides[holding.side])


def build_fragment(deal: WorstDeal) -> str:
    """Return the viewer's URL fragment for a deal, from the table where the bot did worst."""
    if other := deal.holdings[0].other_game:
        return f"round={deal.round}&step=parting&beside={other.table}"
    return f"round={deal.round}&step=0"
