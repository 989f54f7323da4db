"""Says what a bot's author should fix first."""

from typing import NamedTuple

from matches.faults import FAULT_PHRASES
from matches.wording import pluralise
from viewer.report.bots import BotReport, SideCounts
from viewer.report.causes import Causes

CAUSE_TITLES = {
    "tricks": "Tricks",
    "sets": "Sets",
    "bags": "Bags",
    "nils": "Nils",
    "total": "Total",
}
# A bid is named only if it misses by this many tricks on average, and is common enough to matter:
# it must have been made this many times, and in this share of the deals.
MIN_BID_ERROR, MIN_BID_COUNT, MIN_BID_SHARE = 0.3, 10, 0.05


class Advice(NamedTuple):
    cause: str  # A field of `Causes`, or "faults".
    title: str
    text: str


def advise(report: BotReport) -> Advice | None:
    """Name faults if there are any, or else the cause in which the bot is furthest behind."""
    if report.first_fault:
        kinds = ", and ".join(
            f"{FAULT_PHRASES[kind]} in {pluralise(count, 'game')}"
            for kind, count in report.faults.most_common()
        )
        game, fault = report.first_fault
        place = f", round {fault.round}, step {fault.step}" if fault.round else ""
        text = f"It {kinds}. A fault loses the game. The first is in {game.file}{place}."
        return Advice("faults", "Stop the faults", text)
    if not (causes := report.causes):
        return None
    cause = min(Causes._fields, key=lambda name: causes[name].lead.value)
    lead = causes[cause].lead
    if lead.value < 0:
        cost = f"It is {-lead.value:.1f} points a deal behind on {cause}"
        cost += "." if lead.high < 0 else ", which may be luck: play more boards to be sure."
    else:
        cause = min(("sets", "bags"), key=lambda name: causes[name].own)
        loss = abs(causes[cause].own)
        cost = f"It is behind on nothing, but {cause} cost it {loss:.1f} points a deal."
    title, evidence = _EXPLAINERS[cause](report)
    return Advice(cause, title, f"{cost} {evidence}")


def describe_counts(cause: str, counts: SideCounts) -> str:
    """Return the figure behind a cause's points, such as "12% set"."""
    deals = max(counts.deals, 1)
    return {
        "tricks": f"{counts.tricks / deals:.2f} a deal",
        "sets": f"{counts.sets / max(counts.contracts, 1):.0%} of contracts",
        "bags": f"{counts.bags / deals:.2f} a deal",
        "nils": f"{counts.nils_made:,} made of {counts.nils:,}" if counts.nils else "none bid",
    }.get(cause, "")


def _compare_per_deal(report: BotReport, cause: str) -> str:
    own, others = (getattr(each, cause) / each.deals for each in (report.own, report.others))
    return f"It takes {own:.2f} {cause} a deal, and its opponents take {others:.2f}."


def _explain_tricks(report: BotReport) -> tuple[str, str]:
    return "Win more tricks", _compare_per_deal(report, "tricks")


def _explain_sets(report: BotReport) -> tuple[str, str]:
    own, others = (describe_counts("sets", each) for each in (report.own, report.others))
    text = f"It is set on {own}, and its opponents on {others}.{_name_worst_bid(report, -1)}"
    return "Bid lower, or play to make the contract", text


def _explain_bags(report: BotReport) -> tuple[str, str]:
    text = _compare_per_deal(report, "bags") + _name_worst_bid(report, 1)
    return "Bid higher, or lose tricks once the contract is safe", text


def _explain_nils(report: BotReport) -> tuple[str, str]:
    own, others = report.own, report.others
    made, others_made = (each.nils_made / max(each.nils, 1) for each in (own, others))
    text = f"It {_describe_nils(own)}, and its opponents {_describe_nils(others)}."
    # A nil gains as much as it risks, so it pays only if more than half are made.
    if own.nils and made <= 0.5:
        return "Bid nil less often, or play it better", text
    # Say whether the lower rate of success or the lower number of nils loses more.
    nils_at_their_rate = others.nils * own.deals / max(others.deals, 1)
    lost_by_number = (nils_at_their_rate - own.nils) * (2 * others_made - 1)
    if 2 * own.nils * (others_made - made) > lost_by_number:
        return "Make more of its nils, or break more of theirs", text
    return "Bid nil with weak hands", text


def _describe_nils(counts: SideCounts) -> str:
    if not counts.nils:
        return "never bid nil"
    return f"made {counts.nils_made:,} of {pluralise(counts.nils, 'nil')}"


def _name_worst_bid(report: BotReport, direction: int) -> str:
    """Name the bid with the most tricks too many (1) or too few (-1), over all its deals."""
    errors = [
        (error * bid.count, bid.bid, bid.mean_tricks)
        for bid in report.sorted_bids
        if bid.bid
        and bid.count >= max(MIN_BID_COUNT, MIN_BID_SHARE * report.own.deals)
        and (error := direction * (bid.mean_tricks - bid.bid)) >= MIN_BID_ERROR
    ]
    if not errors:
        return ""
    _, worst_bid, tricks = max(errors)
    return f" When it bids {worst_bid}, it takes {tricks:.1f} tricks on average."


_EXPLAINERS = {
    "tricks": _explain_tricks,
    "sets": _explain_sets,
    "bags": _explain_bags,
    "nils": _explain_nils,
}
