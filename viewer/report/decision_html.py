"""Renders a bot's reviewed decisions for the report's page."""

import re
from html import escape

from viewer.collection import Collection, render_table
from viewer.formatting import get_seat_directions
from viewer.report.decisions import BotDecisions, PlacedDecision
from viewer.report.situations import HABIT_PHRASES, SITUATION_TITLES, describe_position, name_action

_SUIT_SIGNS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}


def render_situations(decisions: BotDecisions) -> str:
    rows = []
    for name, losses in decisions.situations:
        habit = f"It {HABIT_PHRASES[losses.habit]}" if losses.habit else ""
        share = f"{decisions.get_share(losses):.0%}"
        rows.append(
            f'<tr><th scope="row">{SITUATION_TITLES[name]}<small>{habit}</small></th>'
            f"<td>{losses.count:,}<small>{losses.marks.total():,} marked</small></td>"
            f"<td>{losses.format_mean()}</td><td>{share}</td>"
            f'<td><svg class="v-bad" aria-hidden="true"><rect width="{share}" y="20%" '
            'height="60%"/></svg></td></tr>'
        )
    headings = ["Situation and costliest habit", "Decisions", "Loss each", "Share", "Of its loss"]
    return render_table("c-causes c-situations", "Loss by situation", headings, rows)


def render_decision(decision: PlacedDecision, collection: Collection) -> str:
    review, rules = decision.review, decision.bot.rules
    played, best = (
        _show_cards(name_action(review.type, each)) for each in (review.played, review.best)
    )
    position = "".join(
        f"<span><i>{name}:</i> {_show_cards(text)}</span>"
        for name, text in describe_position(rules, decision.request).items()
    )
    return (
        f'<li><strong class="v-bad">−{review.loss:.0f}<small>± {review.error:.0f}</small></strong>'
        f'<div><a href="{collection.get_url(decision.file, decision.fragment)}">'
        f"Board {decision.board}, table {decision.table}, round {review.round}</a> "
        f'<span class="c-tag">{SITUATION_TITLES[decision.situation]}</span>'
        f"<span><b>{get_seat_directions(rules)[review.seat]} chose {played}. The best was {best}."
        f"</b></span>{position}</div></li>"
    )


def _show_cards(text: str) -> str:
    """Return the text as HTML, with suit signs in its cards."""

    def show(card: re.Match[str]) -> str:
        css_class = "c-red" if card[2] in "DH" else "c-black"
        return f'<em class="{css_class}">{card[1].replace("T", "10")}{_SUIT_SIGNS[card[2]]}</em>'

    return re.sub(r"\b([2-9TJQKA])([CDHS])\b", show, escape(text))
