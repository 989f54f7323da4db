"""The rules page. The engine works out its examples and supplies its numbers."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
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
HAND = ["4C", "9C", "KC", "3D", "8D", "JD", "5H", "TH", "AH", "2S", "7S", "QS", "AS"]


@dataclass(frozen=True)
class Drawn:
    svg: SafeString
    marked: bool = False


def rules(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/rules.html", _lessons())


@cache
def _lessons() -> dict[str, Any]:
    return {
        "classic": CLASSIC,
        "three": RULE_SETS["three"],
        "rule_sets": RULE_SETS,
        "options": [
            (option, str(getattr(CLASSIC, name)).lower()) for name, option in OPTIONS.items()
        ],
        "scoring": scoring,
        "blind_nil_deficit": BLIND_NIL_DEFICIT,
        "ranks": _drawn([card for card in CLASSIC.deck if SUIT[card] == "H"]),
        "top_trumps": _drawn(["KS", "AS", *JOKERS]),
        "hand_to_bid": _drawn(HAND, marked=["KC", "AH", "QS", "AS"]),
        "following": _drawn(HAND, marked=playable(HAND, ["QD"], spades_broken=False)),
        "leading": _drawn(HAND, marked=playable(HAND, [], spades_broken=False)),
        "plain_trick": _trick(["9H", "KH", "AC", "4H"]),
        "trumped_trick": _trick(["AD", "6D", "3S", "KD"]),
        "face_down": [Drawn(mark_safe(card_svg(None)))] * CLASSIC.tricks,
        "examples": [
            _example("A contract made exactly", bids=(4, 2), tricks=(3, 3)),
            _example("Two tricks too many", bids=(4, 2), tricks=(5, 3)),
            _example("The same, with nine bags already", bids=(4, 2), tricks=(5, 3), bags=9),
            _example("One trick short", bids=(4, 2), tricks=(4, 1)),
            _example("A nil that holds", bids=(5, 0), tricks=(5, 0)),
            _example("A nil that takes a trick", bids=(5, 0), tricks=(5, 1)),
        ],
    }


def _drawn(cards: list[Card], marked: list[Card] | None = None) -> list[Drawn]:
    return [Drawn(mark_safe(card_svg(card)), card in (marked or ())) for card in cards]


def _trick(cards: list[Card]) -> list[Drawn]:
    return _drawn(cards, marked=[winning_card(cards)])


def _example(
    story: str, bids: tuple[int, int], tricks: tuple[int, int], bags: int = 0
) -> tuple[str, ScoreLine]:
    """A round of the partners in seats 0 and 2."""
    bid_by_seat, tricks_by_seat = [bids[0], None, bids[1], None], [tricks[0], 0, tricks[1], 0]
    return story, score_side(CLASSIC, 0, bid_by_seat, tricks_by_seat, bags_before=bags)
