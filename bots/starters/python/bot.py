"""A Spades bot. Its strategy is choose_bid and choose_card. Try it with `spar check .`

A card is its rank, then its suit: "QH" is the queen of hearts. Whatever you print goes to the log.
"""

import json
import sys
from typing import Any

Request = dict[str, Any]

RANKS = "23456789TJQKALB"  # L and B are the little and big jokers.


def choose_bid(request: Request) -> int:
    """Bid one trick per ace, king and spade after the third. Never bid 0, which means nil."""
    hand = request["hand"]
    high_cards = sum(card[0] in "AK" for card in hand)
    spades = sum(card[1] == "S" for card in hand)
    tricks = high_cards + max(spades - 3, 0)
    return min(max(tricks, 1), 13)


def choose_card(request: Request) -> str:
    """Lead the highest card. Otherwise play the lowest card that wins, or else the lowest."""
    legal: list[str] = sorted(request["legal"], key=rank)
    trick = request["trick"]
    if not trick:
        return legal[-1]
    led = trick[0][1]
    best = max(strength(card, led) for card in trick)
    for card in legal:
        if strength(card, led) > best:
            return card
    return legal[0]


def rank(card: str) -> int:
    return RANKS.index(card[0])


def strength(card: str, led: str) -> int:
    """Compare cards in a trick by this: spades are highest, then the suit that was led."""
    if card[1] == "S":
        return 200 + rank(card)
    if card[1] == led:
        return 100 + rank(card)
    return rank(card)


def decide(request: Request) -> int | str:
    if request["type"] == "bid":
        return choose_bid(request)
    if request["type"] == "play":
        return choose_card(request)
    # Answer "hello", and the requests of other variants, with the first legal action.
    first: int | str = request["legal"][0]
    return first


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        # A message without "legal" needs no reply.
        if "legal" in request:
            reply = {"id": request["id"], "action": decide(request)}
            print(json.dumps(reply), flush=True)  # The referee sees nothing until it is flushed.
