"""Prints the report of `spar report`, for people and as JSON."""

from collections.abc import Sequence
from typing import Any

from rich.table import Table
from rich.text import Text

from ranking.sequential import Estimate
from spar.output import escape, make_console, make_table
from spar.review_output import describe_bot_decisions, print_bot_decisions
from viewer.formatting import use_minus_sign
from viewer.report.advice import CAUSE_TITLES, describe_counts
from viewer.report.bots import BotReport
from viewer.report.sections import Section, build_fragment, format_line, format_points, name_cards
from viewer.report.worst_deals import WorstDeal


def print_section(section: Section) -> None:
    console, report = make_console(), section.report
    console.print(Text.assemble((escape(report.bot.label), "bold"), f": {section.summary}"))
    if section.warning:
        console.print(section.warning)
    if advice := section.advice:
        console.print(f"\nFix first: {advice.title}.", style="bold yellow")
        console.print(escape(advice.text))
    if example := section.example:
        print(
            escape(f"For an example, see {example.holdings[0].game.file}, round {example.round}.")
        )
    if report.causes:
        console.line()
        console.print(_make_cause_table(report))
    if report.bids:
        console.line()
        console.print(_make_bid_table(report))
    if section.worst_deals:
        console.print("\nWorst deals", style="bold")
    for deal in section.worst_deals:
        holding = deal.holdings[0]
        text = f"As {name_cards(holding)}: {format_line(holding.line)}."
        if deal.rival and holding.other_line:
            text += f" {deal.rival.label} {format_line(holding.other_line)}."
        place = f"{holding.game.file}, round {deal.round}"
        print(escape(f"{use_minus_sign(-deal.loss):>5}  {deal.cause:<6}  {place}"))
        print(escape(f"{'':15}{text}"))
    if section.decisions:
        print_bot_decisions(section.decisions, section.review_warnings)
    print()


def _make_cause_table(report: BotReport) -> Table:
    table = make_table("Per deal", ">This bot", ">Opponents", ">Lead", "95% interval", "")
    for name, (own, others, lead) in report.causes.items():
        table.add_row(
            CAUSE_TITLES[name],
            format_points(own),
            format_points(others),
            Text(format_points(lead.value), "red" if lead.high < 0 else "green" * (lead.low > 0)),
            f"{format_points(lead.low)} to {format_points(lead.high)}",
            describe_counts(name, report.own),
        )
    return table


def _make_bid_table(report: BotReport) -> Table:
    table = make_table("Bid", ">Times", ">Average tricks", ">Fewer", ">Exact", ">More", ">Failed")
    for bid in report.sorted_bids:
        fewer = sum(count for tricks, count in bid.tricks.items() if tricks < bid.bid)
        counts = fewer, bid.tricks[bid.bid], bid.count - fewer - bid.tricks[bid.bid], bid.failed
        shares = (f"{count / bid.count:.0%}" for count in counts)
        table.add_row(str(bid.bid or "Nil"), f"{bid.count:,}", f"{bid.mean_tricks:.1f}", *shares)
    return table


def build_json(sections: Sequence[Section]) -> dict[str, Any]:
    deals = [deal for section in sections for deal in section.worst_deals]
    return {
        "bots": [_describe_bot(section) for section in sections],
        "worst_deals": [_describe_deal(deal) for deal in sorted(deals, key=lambda d: -d.loss)],
    }


def _describe_bot(section: Section) -> dict[str, Any]:
    report = section.report
    causes = dict(report.causes)
    total = causes.pop("total", None)
    return {
        "bot": report.bot.name,
        "version": report.bot.version,
        "rules": report.bot.rules.to_dict(),
        "games": report.games,
        "wins": report.wins,
        "faults": report.faults,
        "boards": len(report.boards),
        **_describe_lead(total.lead if total else None),
        "causes": {
            name: {"own": cause.own, "opponents": cause.others, **_describe_lead(cause.lead)}
            for name, cause in causes.items()
        },
        "counts": report.own,
        "opponent_counts": report.others,
        "tricks_by_bid": [
            {
                "bid": bid.bid,
                "count": bid.count,
                "mean_tricks": bid.mean_tricks,
                "failed": bid.failed,
                "tricks": [bid.tricks[tricks] for tricks in range(report.bot.rules.tricks + 1)],
            }
            for bid in report.sorted_bids
        ],
        "fix_first": section.advice and section.advice._asdict(),
        "example": section.example and _describe_deal(section.example),
        "review": section.decisions
        and describe_bot_decisions(section.decisions, section.review_warnings),
    }


def _describe_lead(lead: Estimate | None) -> dict[str, float | None]:
    return dict(zip(("points", "points_low", "points_high"), lead or [None] * 3, strict=True))


def _describe_deal(deal: WorstDeal) -> dict[str, Any]:
    game, other = deal.holdings[0].game, deal.holdings[0].other_game
    return {
        "bot": deal.bot.name,
        "version": deal.bot.version,
        "loss": deal.loss,
        "cause": deal.cause,
        "against": deal.rival and deal.rival.name,
        "board": game.board,
        "table": game.table,
        "round": deal.round,
        "replay": game.file,
        "beside": other and other.file,
        "fragment": build_fragment(deal),
    }
