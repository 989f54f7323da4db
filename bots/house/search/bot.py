"""A Monte Carlo search: it samples the hidden cards, and tries each action in the sampled deals.

A playout finishes the round by simple rules. Its result is valued by the chance of winning the game
from there. The work per decision is fixed and the random numbers are seeded, so a game repeats
exactly, unless the clock is so short that the search has to stop early.
"""

import json
import sys
import time
from collections.abc import Iterator
from random import Random

from bitsets import BIT, RANK_OF, TRUMPS, CardSet, estimate_tricks, strongest, to_bits, weakest
from evaluator import Evaluator
from playout import Playout
from sampler import DealSampler, Message, estimate_tricks_from_bid
from spades import SUIT, SUITS, Action, Rules

# The work for one decision. Raise these to make the bot stronger and slower.
CARDS_PER_PLAY = 4000  # The number of cards played in all the playouts for one card.
DEALS_PER_BID = 80
# Sampling a deal and valuing its result take about as long as playing this many cards.
PLAYOUT_OVERHEAD_CARDS = 25
# With less time than this, it does not search at all.
MIN_SEARCH_SECONDS = 0.004
# How many points its side must be behind before it bids blind nil.
BLIND_NIL_WHEN_BEHIND = 150

# Playouts see every hand, which makes risks look smaller than they are. These costs, in points,
# correct for that.
COST_OF_WAITING = 1.0  # For taking a needed trick one trick later.
COST_OF_BIDDING = 6.0  # For each trick bid.
COST_OF_NIL = 28.0

# A few dozen deals give a noisy result, so the card that the playout's own rules choose starts with
# this many points.
HEAD_START = 30.0


class Search:
    def __init__(self, hello: Message) -> None:
        self.rules = Rules.from_dict(hello["rules"])
        self.deck = to_bits(self.rules.deck)
        self.random = Random(hello["seed"])
        self.move_ms: int = hello["clock"]["move_ms"]

    def decide(self, request: Message) -> Action:
        # It measures CPU time, because the referee does not charge for waiting on a busy host.
        allowed_ms: float = self.move_ms / 2 + request["bank_ms"] / 100
        self.deadline = time.process_time() + allowed_ms / 1000
        hand = to_bits(request["hand"])
        match request["type"]:
            case "play":
                return self.play(request)
            case "bid":
                return self.bid(request)
            case "nil":
                return "no" if self.bid(request) else "nil"
            case "sure" | "maybe":
                whole, fraction = divmod(max(estimate_tricks(hand, self.deck), 0), 1)
                tricks = whole if request["type"] == "sure" else 2 * fraction
                return min(round(tricks), int(request["legal"][-1]))
            case "draw":
                card = BIT[request["card"]]
                return "keep" if card & TRUMPS or RANK_OF[card] >= RANK_OF[BIT["QS"]] else "discard"
            case "pass":
                card = strongest(hand) if request["seat"] in request["blind"] else weakest(hand)
                return next(name for name in BIT if BIT[name] == card)
        # The only request left is "blind".
        behind = max(request["scores"]) - request["scores"][request["side"]]
        is_worth_it = self.rules.has_exchange and behind >= BLIND_NIL_WHEN_BEHIND
        return "blind_nil" if is_worth_it else "look"

    def sample_deals(self, sampler: DealSampler, count: int) -> Iterator[list[CardSet]]:
        """Yield `count` deals, or fewer if time runs out, but at least one."""
        for _ in range(max(count, 1)):
            yield sampler.sample()
            if time.process_time() > self.deadline:
                break

    def play(self, request: Message) -> str:
        """Choose by successive halving: try the cards, drop the worse half, and repeat."""
        cards = list_candidate_cards(request)
        if len(cards) == 1 or self.is_out_of_time():
            return cards[0]
        rules, bids = self.rules, tuple(request["bids"])
        sampler = DealSampler(rules, request, self.random)
        playout, evaluator = Playout(rules, request), Evaluator(rules, request)
        suggested = playout.suggest(sampler.sample(), bids)
        # Of several equivalent cards only the lowest is tried, so find the one for `suggested`.
        default = [card for card in cards if BIT[card] <= suggested][-1]
        # With our own nil at stake, one unlucky deal would outweigh all the others.
        own_seats = rules.sides[request["side"]]
        if any(bids[seat] == 0 and not request["tricks"][seat] for seat in own_seats):
            return default
        totals = dict.fromkeys(cards, 0.0) | {default: HEAD_START}
        playouts = CARDS_PER_PLAY // (len(request["hand"]) * rules.seats + PLAYOUT_OVERHEAD_CARDS)
        stages = (len(cards) - 1).bit_length()
        while len(cards) > 1:
            for hands in self.sample_deals(sampler, playouts // stages // len(cards)):
                for card in cards:
                    tricks, waited = playout.run(hands, bids, card)
                    totals[card] += evaluator.evaluate(bids, tricks) - COST_OF_WAITING * waited
            cards = sorted(cards, key=totals.__getitem__, reverse=True)[: (len(cards) + 1) // 2]
        return cards[0]

    def is_out_of_time(self) -> bool:
        return self.deadline - time.process_time() < MIN_SEARCH_SECONDS

    def bid(self, request: Message) -> int:
        """Compare the bids near the hand's estimate on shared playouts. Nil needs its own."""
        rules, seat, partner = self.rules, request["seat"], self.rules.partner_of(request["seat"])
        is_joint = "talk" in request and request["type"] == "bid"
        tricks = estimate_tricks(to_bits(request["hand"]), self.deck)
        may_bid_nil = tricks < 3 and not is_joint and partner not in request["nils"]
        if is_joint and partner is not None and partner not in request["nils"]:
            tricks += estimate_tricks_from_bid(rules, request, partner) or 0
        estimate = min(max(round(tricks), 1), rules.tricks)
        if self.is_out_of_time():
            return estimate
        candidates = range(max(estimate - 2, 1), min(estimate + 2, rules.tricks) + 1)
        totals = dict.fromkeys(candidates, 0.0)
        playout, evaluator = Playout(rules, request), Evaluator(rules, request)
        for hands in self.sample_deals(DealSampler(rules, request, self.random), DEALS_PER_BID):
            bids = [self.predict_bid(request, each, hand) for each, hand in enumerate(hands)]
            before, after = tuple(bids[:seat]), tuple(bids[seat + 1 :])
            taken, _ = playout.run(hands, (*before, estimate, *after))
            for bid in candidates:
                value = evaluator.evaluate((*before, bid, *after), taken)
                totals[bid] += value - COST_OF_BIDDING * bid
            if may_bid_nil:
                nil = (*before, 0, *after)
                value = evaluator.evaluate(nil, playout.run(hands, nil)[0])
                totals[0] = totals.get(0, 0) + value - COST_OF_NIL
        return max(totals, key=totals.__getitem__)

    def predict_bid(self, request: Message, seat: int, hand: CardSet) -> int | None:
        """Return the seat's bid, or a guess at it. It is None if its partner bids for both."""
        bid: int | None = request["bids"][seat]
        side = self.rules.side_of(seat)
        is_our_joint_bid = side == request["side"] and request["type"] == "bid"
        partner_bids = "talk" in request and (is_our_joint_bid or request["contracts"][side])
        if bid is not None or partner_bids:
            return bid
        return max(round(estimate_tricks(hand, self.deck) - 0.4), 1)


def list_candidate_cards(request: Message) -> list[str]:
    """Return the cards to try: all of the suit led, or else each suit's lowest and highest."""
    played = [card for trick in request["history"] for card in trick["cards"]]
    not_hidden = to_bits(request["hand"] + played)
    cards: list[str] = []
    for suit in SUITS:
        distinct: list[str] = []
        for card in (card for card in request["legal"] if SUIT[card] == suit):
            # Two cards are equivalent if every card between them is in this hand or already played.
            # For two single bits, `high - low` sets every bit from `low` up to just below `high`.
            if not distinct or (BIT[card] - BIT[distinct[-1]]) & ~not_hidden:
                distinct.append(card)
        is_led = request["trick"] and SUIT[request["trick"][0]] == suit
        cards += distinct if is_led or len(distinct) < 3 else [distinct[0], distinct[-1]]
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
