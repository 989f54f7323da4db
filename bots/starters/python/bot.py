"""A Spades bot. Its strategy is choose_bid and choose_card. Try it with `spar check .`

A card is its rank, then its suit: "QH" is the queen of hearts. Whatever you print goes to the log.
"""

import json
import sys
from typing import Any

Request = dict[str, Any]

RANKS = "23456789TJQKALB"  # L and B are the little and the big joker.


def choose_bid(request: Request) -> int:
    """A trick for each ace and king, and for each spade beyond the third. A bid of 0 is nil."""
    hand = request["hand"]
    high_cards = sum(card[0] in "AK" for card in hand)
    spades = sum(card[1] == "S" for card in hand)
    return min(max(high_cards + max(spades - 3, 0), 1), 13)


def choose_card(request: Request) -> str:
    """Lead high. After that, win the trick as cheaply as possible, or else play low."""
    legal: list[str] = sorted(request["legal"], key=rank)
    trick = request["trick"]
    if not trick:
        return legal[-1]
    led = trick[0][1]
    best = max(strength(card, led) for card in trick)
    return next((card for card in legal if strength(card, led) > best), legal[0])


def rank(card: str) -> int:
    return RANKS.index(card[0])


def strength(card: str, led: str) -> int:
    return rank(card) + (200 if card[1] == "S" else 100 if card[1] == led else 0)


def decide(request: Request) -> int | str:
    if request["type"] == "bid":
        return choose_bid(request)
    if request["type"] == "play":
        return choose_card(request)
    # The greeting, and the questions that only some variants ask.
    first: int | str = request["legal"][0]
    return first


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if "legal" in request:
            print(json.dumps({"id": request["id"], "action": decide(request)}), flush=True)
