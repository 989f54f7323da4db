"""Compares a person's round with that of whoever had the same cards before."""

from typing import Any

from matches.wording import pluralise
from spades import Round
from viewer import formatting, narration


def summarise_round(round: Round, seat: int, name: str) -> dict[str, Any]:
    lines, side = round.score_lines(), round.rules.side_of(seat)
    return {
        "name": name,
        "bid": narration.format_bid(round, seat),
        "tricks": round.tricks[seat],
        "points": lines[side].points,
        "arithmetic": formatting.use_minus_sign(lines[side]),
    }


def build_comparison(deal: dict[str, Any], round: Round, seat: int) -> dict[str, Any]:
    you, original = summarise_round(round, seat, "You"), deal["original"]
    difference, name = you["points"] - original["points"], original["name"]
    if difference:
        amount = pluralise(abs(difference), "point")
        text = f"You scored {amount} {'more' if difference > 0 else 'less'} than {name}"
    else:
        text = f"You scored the same as {name}"
    return {
        "you": you,
        "original": original,
        "difference": difference,
        "text": f"{text} with these cards.",
        "has_next_round": deal["has_next_round"],
        "substitutes": deal["substitutes"],
    }
