"""Writes the report as one HTML page. Only the games that it links to are put in the page."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from matches.replay import Replay
from matches.review import Review
from matches.wording import pluralise
from viewer import formatting
from viewer.collection import Collection, render_table
from viewer.report.advice import CAUSE_TITLES, describe_counts
from viewer.report.bots import BotReport, CauseComparison
from viewer.report.causes import BAG_COST
from viewer.report.decision_html import render_decision, render_situations
from viewer.report.decisions import PlacedDecision
from viewer.report.games import Board, ScoredGame
from viewer.report.sections import Section, build_fragment, format_line, format_points, name_cards
from viewer.report.worst_deals import WorstDeal

SHADES = 6  # The classes shade-1 to shade-6 in collection.css.
CAUSE_NOTES = {
    "tricks": "10 for each trick taken",
    "sets": "the contract, and the tricks that earned nothing",
    "bags": f"{BAG_COST} each: 9 not earned, and a tenth of the penalty",
    "nils": "made, less failed",
    "total": "",
}


def list_linked_files(sections: Iterable[Section]) -> set[str]:
    games: list[ScoredGame | PlacedDecision | None] = []
    for section in sections:
        if section.report.first_fault:
            games.append(section.report.first_fault[0])
        for deal in filter(None, [section.example, *section.worst_deals]):
            games += deal.holdings[0].game, deal.holdings[0].other_game
        if section.decisions:
            games += section.decisions.worst
    return {game.file for game in games if game}


def export_report(
    sections: Sequence[Section],
    boards: Sequence[Board],
    replays: Mapping[str, Replay],
    reviews: Mapping[str, Review],
    note: str,
) -> str:
    """Return the page. `replays` has the linked games and `reviews` their reviews, by file."""
    collection = Collection()
    for board in boards:
        if linked := {game.file: replays[game.file] for game in board if game.file in replays}:
            collection.add_board(linked, reviews)
    games = pluralise(sum(map(len, boards)), "game")
    links = "".join(
        f'<a href="#bot-{number}">{escape(section.report.bot.label)}</a>'
        for number, section in enumerate(sections)
    )
    body = (
        f'<header><h1>Where the points went</h1><p class="c-muted">{games} on '
        f"{pluralise(len(boards), 'board')}. {escape(note)}</p>"
        f'<nav aria-label="Bots">{links}</nav></header>'
    )
    for number, section in enumerate(sections):
        body += _render_section(number, section, collection)
    return collection.export(f"Report on {games}", body)


def _render_section(number: int, section: Section, collection: Collection) -> str:
    report = section.report
    html = f'<section id="bot-{number}"><h2>{escape(report.bot.label)}</h2>'
    html += f'<p class="c-muted">{section.summary} {section.warning or ""}</p>'
    if advice := section.advice:
        text = escape(advice.text)
        if report.first_fault:
            game, fault = report.first_fault
            url = collection.get_url(game.file, f"round={fault.round}&step={fault.step + 1}")
            text += f' <a href="{url}">Watch it</a>'
        elif example := section.example:
            url = collection.get_url(example.holdings[0].game.file, build_fragment(example))
            text += f' <a href="{url}">Watch an example</a>'
        html += (
            f'<div class="c-advice"><small>Fix first</small><h3>{advice.title}</h3>'
            f"<p>{text}</p></div>"
        )
    if report.causes:
        html += _render_card(
            "Points per deal, by cause",
            "Each lead has its 95% interval. The causes add up to the total.",
            _render_causes(report),
        )
    if report.bids:
        html += _render_card(
            "Tricks taken, by bid",
            "Each row gives percentages of that bid’s deals. A box marks the exact bid. Failed "
            "means that the side was set, or that the nil took a trick.",
            _render_bids(report),
        )
    if section.worst_deals:
        items = "".join(_render_deal(deal, collection) for deal in section.worst_deals)
        html += _render_card(
            "Worst deals",
            "Each opens beside the table where another bot held the same cards, at the first "
            "decision that differs.",
            f'<ol class="c-deals">{items}</ol>',
        )
    return f"{html}{_render_review(section, collection)}</section>"


def _render_review(section: Section, collection: Collection) -> str:
    if not (decisions := section.decisions):
        return ""
    warnings = "".join(f'<p class="c-warning">{each}</p>' for each in section.review_warnings)
    advice = f'<p class="c-finding">{decisions.advice}</p>' if decisions.advice else ""
    html = _render_card(
        "What its decisions cost",
        f"{decisions.summary} Each decision is judged only by what the seat knew, and each ± is a "
        "95% interval.",
        advice + warnings + render_situations(decisions),
    )
    if items := "".join(render_decision(each, collection) for each in decisions.worst):
        html += _render_card(
            "Worst decisions",
            "Each opens in the viewer, with the value of every legal action.",
            f'<ol class="c-deals">{items}</ol>',
        )
    return html


def _render_card(title: str, hint: str, content: str) -> str:
    return f'<div class="c-card"><h3>{title}</h3><p class="c-muted">{hint}</p>{content}</div>'


def _render_causes(report: BotReport) -> str:
    scale = max(max(-each.lead.low, each.lead.high) for each in report.causes.values())
    rows = []
    for name, cause in report.causes.items():
        low, high = format_points(cause.lead.low), format_points(cause.lead.high)
        rows.append(
            f'<tr><th scope="row">{CAUSE_TITLES[name]}<small>{CAUSE_NOTES[name]}</small></th>'
            f"<td>{format_points(cause.own)}<small>{describe_counts(name, report.own)}</small></td>"
            f"<td>{format_points(cause.others)}"
            f"<small>{describe_counts(name, report.others)}</small></td>"
            f'<td><b class="{_get_sign_class(cause)}">{format_points(cause.lead.value)}</b>'
            f"<small>{low} to {high}</small></td><td>{_render_bar(cause, scale)}</td></tr>"
        )
    headings = ["Cause", "This bot", "Opponents", "Lead", "Behind · Ahead"]
    return render_table("c-causes", "Points per deal", headings, rows)


def _get_sign_class(cause: CauseComparison) -> str:
    return "v-bad" if cause.lead.high < 0 else "v-good" if cause.lead.low > 0 else "c-muted"


def _render_bar(cause: CauseComparison, scale: float) -> str:
    value, low, high = (50 + 49 * points / scale for points in cause.lead)
    return (
        f'<svg class="{_get_sign_class(cause)}" aria-hidden="true">'
        f'<rect x="{min(value, 50):.1f}%" y="20%" width="{abs(value - 50):.1f}%" height="60%"/>'
        '<line class="c-axis" x1="50%" x2="50%" y2="100%"/>'
        f'<line x1="{low:.1f}%" x2="{high:.1f}%" y1="50%" y2="50%"/></svg>'
    )


def _render_bids(report: BotReport) -> str:
    columns = range(max(max(bid.bid, *bid.tricks) for bid in report.sorted_bids) + 1)
    rows = []
    for bid in report.sorted_bids:
        cells = ""
        for tricks in columns:
            share = bid.tricks[tricks] / bid.count
            shade = min(SHADES, round(share * 2 * SHADES + 0.49))
            exact = " c-exact" if tricks == bid.bid else ""
            text = (round(100 * share) or "·") if share else ""
            cells += f'<td class="c-share shade-{shade}{exact}">{text}</td>'
        rows.append(
            f'<tr><th scope="row">{bid.bid or "Nil"}</th><td>{bid.count:,}</td>'
            f"<td>{bid.mean_tricks:.1f}</td><td>{bid.failed / bid.count:.0%}</td>{cells}</tr>"
        )
    headings = ["Bid", "Times", "Average", "Failed", *map(str, columns)]
    return render_table("c-bids", "Tricks by bid", headings, rows)


def _render_deal(deal: WorstDeal, collection: Collection) -> str:
    game = deal.holdings[0].game
    lines = []
    for holding in deal.holdings:
        text = f"<b>{name_cards(holding)}:</b> {format_line(holding.line)}."
        if deal.rival and holding.other_line:
            text += f" <i>{escape(deal.rival.label)} {format_line(holding.other_line)}.</i>"
        lines.append(f"<span>{text}</span>")
    if not deal.rival:
        lines.append("<span><i>A table is missing, so this deal is not compared.</i></span>")
    return (
        f'<li><strong class="v-bad">{formatting.use_minus_sign(-deal.loss)}</strong><div>'
        f'<a href="{collection.get_url(game.file, build_fragment(deal))}">'
        f"Board {game.board}, round {deal.round}</a> "
        f'<span class="c-tag">{CAUSE_TITLES[deal.cause]}</span>{"".join(lines)}</div></li>'
    )
