"""The examples and numbers on the rules page. The engine computes them, so they match the game."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from spades import (
    OPTIONS,
    RULE_SETS,
    Card,
    Rules,
    ScoreLine,
    playable,
    score_side,
    scoring,
    winning_card,
)
from spades.cards import JOKERS, SUIT
from spades.rules import BLIND_NIL_DEFICIT
from viewer.cards import card_svg

CLASSIC = Rules()
EXAMPLE_HAND = ["4C", "9C", "KC", "3D", "8D", "JD", "5H", "TH", "AH", "2S", "7S", "QS", "AS"]


@dataclass(frozen=True)
class CardImage:
    svg: SafeString
    is_marked: bool = False


@cache
def build_rules_context() -> dict[str, Any]:
    return {
        "classic": CLASSIC,
        "three": RULE_SETS["three"],
        "rule_sets": RULE_SETS,
        "options": [
            (option, str(getattr(CLASSIC, name)).lower()) for name, option in OPTIONS.items()
        ],
        "scoring": scoring,
        "blind_nil_deficit": BLIND_NIL_DEFICIT,
        "ranks": _render_cards([card for card in CLASSIC.deck if SUIT[card] == "H"]),
        "top_trumps": _render_cards(["KS", "AS", *JOKERS]),
        "hand_to_bid": _render_cards(EXAMPLE_HAND, marked=["KC", "AH", "QS", "AS"]),
        "following": _render_cards(
            EXAMPLE_HAND, marked=playable(EXAMPLE_HAND, ["QD"], spades_broken=False)
        ),
        "leading": _render_cards(
            EXAMPLE_HAND, marked=playable(EXAMPLE_HAND, [], spades_broken=False)
        ),
        "plain_trick": _render_trick(["9H", "KH", "AC", "4H"]),
        "trumped_trick": _render_trick(["AD", "6D", "3S", "KD"]),
        "face_down": [CardImage(mark_safe(card_svg(None)))] * CLASSIC.tricks,
        "scoring_examples": [
            _score_example("The side makes its contract exactly", bids=(4, 2), tricks=(3, 3)),
            _score_example("The side wins two extra tricks", bids=(4, 2), tricks=(5, 3)),
            _score_example(
                "The side wins two extra tricks and already has nine bags",
                bids=(4, 2),
                tricks=(5, 3),
                bags=9,
            ),
            _score_example("The side wins one trick too few", bids=(4, 2), tricks=(4, 1)),
            _score_example("A nil succeeds", bids=(5, 0), tricks=(5, 0)),
            _score_example("A nil fails", bids=(5, 0), tricks=(5, 1)),
        ],
    }


def _render_cards(cards: list[Card], marked: list[Card] | None = None) -> list[CardImage]:
    return [CardImage(mark_safe(card_svg(card)), card in (marked or ())) for card in cards]


def _render_trick(cards: list[Card]) -> list[CardImage]:
    return _render_cards(cards, marked=[winning_card(cards)])


def _score_example(
    description: str, bids: tuple[int, int], tricks: tuple[int, int], bags: int = 0
) -> tuple[str, ScoreLine]:
    """Score one round for the partners in seats 0 and 2, and return it with its description."""
    bid_by_seat, tricks_by_seat = [bids[0], None, bids[1], None], [tricks[0], 0, tricks[1], 0]
    return description, score_side(CLASSIC, 0, bid_by_seat, tricks_by_seat, bags_before=bags)
