"""Imagines deals that fit the bids and the play so far, and plays each choice out in all of them.

A playout ends with the round, and is judged by the chance of winning the game from there. The work
for a decision is fixed and the lots are seeded, so a game repeats exactly, unless the clock is so
short that the search has to stop early.
"""

import json
import sys
import time
from collections.abc import Iterator
from random import Random

from cardsets import BIT, RANK_OF, TRUMPS, Cards, bits, cheapest, dearest, strength
from deals import Deals, Message, claimed_strength
from judge import Judge
from playout import Playout
from spades import SUIT, SUITS, Action, Rules

CARDS_PER_PLAY = 4000  # How many cards are played in thought to choose one.
DEALS_PER_BID = 80
CARDS_TO_SET_UP = 25  # What it costs to deal and judge a playout, in the same measure.
LEAST_SECONDS = 0.004  # With less than this to spare, it does not search at all.
BLIND_NIL_WHEN_BEHIND = 150

# Playouts see every hand, which makes risks look smaller than they are. These prices, in points,
# make up for it.
COST_OF_WAITING = 1.0  # For putting off a needed trick by one trick.
COST_OF_BIDDING = 6.0  # For each trick bid.
COST_OF_NIL = 28.0

# A few dozen deals are noisy, so the card that the rules of thumb choose starts some points ahead.
HEAD_START = 30.0


class Search:
    def __init__(self, hello: Message) -> None:
        self.rules = Rules.from_dict(hello["rules"])
        self.deck = bits(self.rules.deck)
        self.random = Random(hello["seed"])
        self.move_ms: int = hello["clock"]["move_ms"]

    def decide(self, request: Message) -> Action:
        # CPU time, as the referee does not charge for waiting on a busy host either.
        allowed_ms: float = self.move_ms / 2 + request["bank_ms"] / 100
        self.deadline = time.process_time() + allowed_ms / 1000
        hand = bits(request["hand"])
        match request["type"]:
            case "play":
                return self.play(request)
            case "bid":
                return self.bid(request)
            case "nil":
                return "no" if self.bid(request) else "nil"
            case "sure" | "maybe":
                whole, fraction = divmod(max(strength(hand, self.deck), 0), 1)
                tricks = whole if request["type"] == "sure" else 2 * fraction
                return min(round(tricks), int(request["legal"][-1]))
            case "draw":
                card = BIT[request["card"]]
                return "keep" if card & TRUMPS or RANK_OF[card] >= RANK_OF[BIT["QS"]] else "discard"
            case "pass":
                card = dearest(hand) if request["seat"] in request["blind"] else cheapest(hand)
                return next(name for name in BIT if BIT[name] == card)
        behind = max(request["scores"]) - request["scores"][request["side"]]
        is_worth_it = self.rules.has_exchange and behind >= BLIND_NIL_WHEN_BEHIND
        return "blind_nil" if is_worth_it else "look"

    def imagine(self, deals: Deals, times: int) -> Iterator[list[Cards]]:
        """So many deals, or fewer if time runs out, but always one."""
        for _ in range(max(times, 1)):
            yield deals.next()
            if time.process_time() > self.deadline:
                break

    def play(self, request: Message) -> str:
        """Try the cards in the same deals, drop the worse half, and go on with the rest."""
        cards = distinct_cards(request)
        if len(cards) == 1 or self.is_out_of_time():
            return cards[0]
        rules, bids = self.rules, tuple(request["bids"])
        deals = Deals(rules, request, self.random)
        playout, judge = Playout(rules, request), Judge(rules, request)
        suggested = playout.suggest(deals.next(), bids)
        usual = [card for card in cards if BIT[card] <= suggested][-1]
        # With our own nil at stake, one unlucky deal would outweigh all the others.
        team = rules.sides[request["side"]]
        if any(bids[seat] == 0 and not request["tricks"][seat] for seat in team):
            return usual
        totals = dict.fromkeys(cards, 0.0) | {usual: HEAD_START}
        playouts = CARDS_PER_PLAY // (len(request["hand"]) * rules.seats + CARDS_TO_SET_UP)
        heats = (len(cards) - 1).bit_length()
        while len(cards) > 1:
            for hands in self.imagine(deals, playouts // heats // len(cards)):
                for card in cards:
                    tricks, waited = playout.run(hands, bids, card)
                    totals[card] += judge.value(bids, tricks) - COST_OF_WAITING * waited
            cards = sorted(cards, key=totals.__getitem__, reverse=True)[: (len(cards) + 1) // 2]
        return cards[0]

    def is_out_of_time(self) -> bool:
        return self.deadline - time.process_time() < LEAST_SECONDS

    def bid(self, request: Message) -> int:
        """Score the bids near the hand's strength on the same playouts, and nil on its own."""
        rules, seat, partner = self.rules, request["seat"], self.rules.partner_of(request["seat"])
        is_joint = "talk" in request and request["type"] == "bid"
        tricks = strength(bits(request["hand"]), self.deck)
        may_be_nil = tricks < 3 and not is_joint and partner not in request["nils"]
        if is_joint and partner is not None and partner not in request["nils"]:
            tricks += claimed_strength(rules, request, partner) or 0
        near = min(max(round(tricks), 1), rules.tricks)
        if self.is_out_of_time():
            return near
        totals = dict.fromkeys(range(max(near - 2, 1), min(near + 2, rules.tricks) + 1), 0.0)
        playout, judge = Playout(rules, request), Judge(rules, request)
        for hands in self.imagine(Deals(rules, request, self.random), DEALS_PER_BID):
            bids = [self.likely_bid(request, at, hand) for at, hand in enumerate(hands)]
            before, after = tuple(bids[:seat]), tuple(bids[seat + 1 :])
            taken, _ = playout.run(hands, (*before, near, *after))
            for bid in filter(None, totals):
                totals[bid] += judge.value((*before, bid, *after), taken) - COST_OF_BIDDING * bid
            if may_be_nil:
                nil = (*before, 0, *after)
                value = judge.value(nil, playout.run(hands, nil)[0])
                totals[0] = totals.get(0, 0) + value - COST_OF_NIL
        return max(totals, key=totals.__getitem__)

    def likely_bid(self, request: Message, seat: int, hand: Cards) -> int | None:
        bid: int | None = request["bids"][seat]
        side = self.rules.side_of(seat)
        is_ours_to_name = side == request["side"] and request["type"] == "bid"
        is_spoken_for = "talk" in request and (is_ours_to_name or request["contracts"][side])
        if bid is not None or is_spoken_for:
            return bid
        return max(round(strength(hand, self.deck) - 0.4), 1)


def distinct_cards(request: Message) -> list[str]:
    """The legal cards worth trying: all of the suit led, or else both ends of each suit."""
    gone = bits(request["hand"]) | bits(c for trick in request["history"] for c in trick["cards"])
    cards: list[str] = []
    for suit in SUITS:
        unlike: list[str] = []
        for card in (card for card in request["legal"] if SUIT[card] == suit):
            # Two cards are alike if no card still to be played lies between them.
            if not unlike or (BIT[card] - BIT[unlike[-1]]) & ~gone:
                unlike.append(card)
        is_led = request["trick"] and SUIT[request["trick"][0]] == suit
        cards += unlike if is_led or len(unlike) < 3 else [unlike[0], unlike[-1]]
    return cards


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            search = Search(message)
        if "legal" in message:
            action = "ready" if message["type"] == "hello" else search.decide(message)
            print(json.dumps({"id": message["id"], "action": action}), flush=True)


if __name__ == "__main__":
    main()
