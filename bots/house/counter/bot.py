"""Counts cards, and turns the count into chances.

It bids the tricks that its cards are likely to take. In play it weighs each card's chance of taking
this trick against its worth if kept, in the light of what the side is after: its contract, a nil on
either side, setting the opponents, or staying clear of bags.
"""

import json
import sys
from functools import cache
from math import comb, prod
from typing import Any

from spades import (
    BAG_LIMIT,
    ORDER,
    POINTS_PER_TRICK,
    SPADES,
    SUIT,
    SUITS,
    Action,
    Card,
    Knowledge,
    Rules,
    winning_card,
)

Message = dict[str, Any]

# Tricks left out of a bid, at each table. A set costs far more than a bag.
CAUTION = {"partners": 0.5, "solo": 0.1, "three": -0.3, "two": 2.0}
NIL_SAFETY = 0.33  # The least safety at which to bid nil. The estimate errs on the low side.
BLIND_NIL_WHEN_BEHIND = 200

# How much a side wants a trick.
FOR_THE_CONTRACT, TO_SET_A_RIVAL, TO_KEEP_THE_LEAD, AS_A_BAG = 1.0, 0.7, 0.3, -0.3
# What it is worth, in the same measure, that a nil bidder takes one.
PARTNERS_NIL_FAILS, RIVALS_NIL_FAILS = -3.0, 1.5


@cache
def at_least(wanted: int, cards: int, share: float) -> float:
    """The chance that a seat has `wanted` or more of `cards`, if it has each by chance `share`."""
    return sum(
        comb(cards, held) * share**held * (1 - share) ** (cards - held)
        for held in range(wanted, cards + 1)
    )


def by_suit(cards: list[Card]) -> dict[str, list[Card]]:
    return {suit: [card for card in cards if SUIT[card] == suit] for suit in SUITS}


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


class Count:
    """The cards that one seat can and cannot see, and the chances that follow."""

    def __init__(self, rules: Rules, request: Message) -> None:
        self.rules, self.request = rules, request
        self.seat: int = request["seat"]
        self.side: int = request["side"]
        self.partner = rules.partner_of(self.seat)
        self.rivals = [seat for seat in range(rules.seats) if seat not in rules.sides[self.side]]
        self.knowledge = Knowledge(rules, request)
        self.mine = by_suit(request["hand"])
        self.unseen = by_suit(self.knowledge.unseen)

    def higher(self, card: Card) -> int:
        """How many unseen cards of its suit beat it."""
        return sum(ORDER[other] > ORDER[card] for other in self.unseen[SUIT[card]])

    def lower(self, card: Card) -> int:
        return len(self.unseen[SUIT[card]]) - self.higher(card)

    def guards(self, card: Card) -> int:
        """How many cards of its suit this hand has below it."""
        return self.mine[SUIT[card]].index(card)

    def share(self, seat: int, suit: str) -> float:
        """The chance that the seat has any one unseen card of the suit."""
        sizes, voids = self.knowledge.sizes, self.knowledge.voids
        if suit in voids[seat] or not sizes[seat]:
            return 0
        others = (other for other in range(self.rules.seats) if other != self.seat)
        barred = sum(sizes[other] for other in others if suit in voids[other])
        return sizes[seat] / max(len(self.knowledge.unseen) - barred, sizes[seat])

    def holds(self, seat: int, wanted: int, suit: str) -> float:
        return at_least(wanted, len(self.unseen[suit]), self.share(seat, suit))

    def untrumped(self, turn: int, suit: str) -> float:
        """The chance that no rival can trump when the suit is led for the `turn`th time."""
        return prod(
            1 - (1 - self.holds(seat, turn, suit)) * self.holds(seat, 1, SPADES)
            for seat in self.rivals
        )


class Bidder(Count):
    def decide(self) -> Action:
        request, tricks = self.request, self.likely_tricks()
        caution = CAUTION[self.rules.table]
        match request["type"]:
            case "sure":
                return int(tricks * 0.8)
            case "maybe":
                return self.nearest(2 * (tricks - request["talk"][self.seat][0]))
            case "nil":
                return "nil" if self.suits_nil(tricks) else "no"
        if "talk" not in request:
            if self.suits_nil(tricks):
                return 0
            tricks += self.unclaimed(tricks) / 4
        elif self.partner not in request["nils"]:
            sure, maybe = request["talk"][self.partner]
            tricks += sure + maybe / 2 - caution
        near_penalty = request["bags"][self.side] >= BAG_LIMIT - 3
        return max(self.nearest(tricks - caution + 0.3 * near_penalty), 1)

    def nearest(self, tricks: float) -> int:
        legal: list[int] = self.request["legal"]
        return min(legal, key=lambda bid: abs(bid - tricks))

    def likely_tricks(self) -> float:
        """High cards, long trumps, and trumps to spare for the short suits."""
        trumps = len(self.mine[SPADES])
        honours = sum(map(self.trump_honour, self.mine[SPADES]))
        long = clamp(trumps - self.rules.tricks / 4, 0, trumps - honours)
        high_cards = sum(self.side_card(card) for suit in "CDH" for card in self.mine[suit])
        chances_to_trump = sorted(
            self.untrumped(turn, suit)
            for suit in "CDH"
            for turn in range(len(self.mine[suit]) + 1, 4)
        )
        spare = round(trumps - honours - long / 2)
        trumping = sum(chances_to_trump[::-1][:spare]) * (0.55 if long > 1 else 0.8)
        return honours + 0.7 * long + high_cards + trumping

    def place(self, card: Card) -> int:
        """1 for the top card of its suit, 2 for the next, and so on."""
        return self.higher(card) + len(self.mine[SUIT[card]]) - self.guards(card)

    def side_card(self, card: Card) -> float:
        """An ace, king or queen is worth the chance that the rivals follow until its turn."""
        higher, turn = self.higher(card), self.place(card)
        if self.rules.has_draw:
            # Half of the unseen cards are discards.
            higher, turn = higher // 2, turn - (higher + 1) // 2
        guarded = 1 if self.guards(card) >= higher else 0.3
        return self.untrumped(turn, SUIT[card]) * 0.8**higher * guarded

    def trump_honour(self, card: Card) -> float:
        """A high spade needs a small one to throw under each that is higher."""
        higher = self.higher(card)
        guarded = 1 if self.guards(card) >= higher else 0.4
        return 0.85**higher * guarded if self.place(card) <= 5 else 0

    def unclaimed(self, tricks: float) -> float:
        """How far the bids so far fall short of what this hand leaves to the others."""
        usual = (self.rules.tricks - 1.5 - tricks) / (self.rules.seats - 1)
        return clamp(sum(usual - bid for bid in self.request["bids"] if bid is not None), -3, 3)

    def suits_nil(self, tricks: float) -> bool:
        """It must be safer with tricks to give up, with a weak partner, or with a lead to lose."""
        request = self.request
        if self.partner in request["nils"] or tricks > 3:
            return False
        scores = request["scores"]
        lead = scores[self.side] - max(scores[self.rules.side_of(seat)] for seat in self.rivals)
        needed = NIL_SAFETY + 0.05 * (tricks - 1) + clamp(lead / 2000, -0.15, 0.1)
        if self.partner is not None and (bid := request["bids"][self.partner]):
            needed -= 0.03 * (min(bid, 7) - 3)
        return bool(prod(1 - self.danger(card) for card in request["hand"]) > needed)

    def danger(self, card: Card) -> float:
        """The chance that a nil bidder is made to take a trick with this card."""
        suit, higher, turn = SUIT[card], self.higher(card), self.guards(card) + 1
        share = self.share(self.rivals[0], suit)
        has_one, has_two = at_least(1, higher, share), at_least(2, higher, share)
        rival_ducks = 1 - (1 - at_least(turn, self.lower(card), share)) * has_one
        # Without a partner, the cover comes from a rival who needs the trick.
        cover = 0.5 if self.partner is None else 1
        uncovered = 1 - cover * (0.6 * has_one + 0.4 * has_two)
        if suit == SPADES:
            return max(uncovered * rival_ducks, 0.45 if turn > 3 else 0)
        # The later a side card's turn, the likelier that it is trumped, or thrown away first.
        comes_up = (0.8, 0.7, 0.45, 0.15)[min(turn, 4) - 1]
        return uncovered * rival_ducks ** len(self.rivals) * comes_up


class Player(Count):
    def __init__(self, rules: Rules, request: Message) -> None:
        super().__init__(rules, request)
        self.trick: list[Card] = request["trick"]
        self.order = rules.seats_from(request["leader"])
        self.still_to_play = self.order[len(self.trick) + 1 :]
        self.live_nils = [seat for seat in request["nils"] if not request["tricks"][seat]]

    def decide(self) -> Action:
        legal: list[Card] = self.request["legal"]
        if self.seat in self.live_nils:
            return max(legal, key=self.merit_for_own_nil)
        appetite = self.appetite()
        return max(legal, key=lambda card: self.merit(card, appetite))

    def merit_for_own_nil(self, card: Card) -> float:
        """Lose this trick, and with the card that would be the most dangerous later."""
        danger = self.lower(card) / (len(self.unseen[SUIT[card]]) + 1)
        if self.trick and SUIT[card] != SUIT[self.trick[0]]:
            danger /= 1 + self.guards(card) / 2
        if self.winner_with(card) != self.seat:
            return 10 + danger + (SUIT[card] == SPADES)
        if not self.still_to_play:
            return danger
        return -self.survives(card, self.still_to_play) - danger / 10

    def merit(self, card: Card, appetite: float) -> float:
        merit = appetite * (self.side_takes(card) - 0.85 * self.worth_kept(card))
        for seat in self.live_nils:
            at_stake = PARTNERS_NIL_FAILS if seat == self.partner else RIVALS_NIL_FAILS
            merit += at_stake * self.nil_takes(seat, card)
        if not self.trick and appetite > 0:
            # Trumps keep, and a lead from below a high card tends to give that card away.
            top = self.mine[SUIT[card]][-1]
            merit -= 0.1 * (SUIT[card] == SPADES or (top != card and self.higher(top) <= 1))
        return merit

    def appetite(self) -> float:
        request, left = self.request, len(self.request["hand"])
        needs = [self.needed(side) for side in range(len(self.rules.sides))]
        needs = [need if 0 < need <= left else 0 for need in needs]
        if self.partner in self.live_nils:
            return FOR_THE_CONTRACT if needs[self.side] else TO_KEEP_THE_LEAD
        if needs[self.side] > sum(not self.higher(card) for card in self.mine[SPADES]):
            return FOR_THE_CONTRACT
        # Each trick that nobody has bid is a bag to be taken on the way to setting a rival.
        affordable = 1 if request["bags"][self.side] >= BAG_LIMIT - 2 else 2
        is_cheap = left - sum(needs) <= affordable
        for side, need in enumerate(needs):
            if need and side != self.side and (is_cheap or self.about_to_win(side)):
                return TO_SET_A_RIVAL
        return AS_A_BAG

    def needed(self, side: int) -> int:
        request = self.request
        barred = request["nils"] if self.rules.nil_tricks == "bags" else []
        taken = sum(
            request["tricks"][seat] for seat in self.rules.sides[side] if seat not in barred
        )
        return int(request["contracts"][side] - taken)

    def about_to_win(self, side: int) -> bool:
        standings = zip(self.request["scores"], self.request["contracts"], strict=True)
        if_made: list[int] = [score + POINTS_PER_TRICK * contract for score, contract in standings]
        return if_made[side] >= max(self.rules.target, *if_made)

    def winner_with(self, card: Card) -> int:
        cards = [*self.trick, card]
        return self.order[cards.index(winning_card(cards))]

    def can_beat(self, seat: int, best: Card, led: str) -> float:
        """The chance that a seat yet to play is able to take the trick from `best`."""
        overtakes = at_least(1, self.higher(best), self.share(seat, SUIT[best]))
        if led == SPADES:
            return overtakes
        out_of_suit = 1 - self.holds(seat, 1, led)
        if SUIT[best] == SPADES:
            return out_of_suit * overtakes
        return overtakes + out_of_suit * self.holds(seat, 1, SPADES)

    def survives(self, card: Card, seats: list[int]) -> float:
        """The chance that, after this card, none of the seats can beat the best on the table."""
        cards = [*self.trick, card]
        best, led = winning_card(cards), SUIT[cards[0]]
        return prod(1 - self.can_beat(seat, best, led) for seat in seats)

    def side_takes(self, card: Card) -> float:
        keen = [seat for seat in self.still_to_play if seat not in self.live_nils]
        chance = 0.0
        if self.winner_with(card) not in self.rivals:
            chance = self.survives(card, [seat for seat in keen if seat in self.rivals])
        if self.partner in keen:
            chance += (1 - chance) * (1 - self.survives(card, [self.partner])) / 2
        return chance

    def worth_kept(self, card: Card) -> float:
        """The chance that the card takes a later trick, and a little for its rank."""
        suit, higher = SUIT[card], self.higher(card)
        rank = "23456789TJQKALB".index(card[0]) / 200
        if suit == SPADES:
            return 0.3 + 0.7 * 0.6**higher + rank
        is_led_now = not self.trick or SUIT[self.trick[0]] == suit
        guarded = 1 if self.guards(card) >= higher else 0.4
        return self.untrumped(higher + 1 + is_led_now, suit) * 0.6**higher * guarded + rank

    def nil_takes(self, seat: int, card: Card) -> float:
        """The chance that a nil bidder is left with this trick."""
        if seat not in self.still_to_play:
            return self.winner_with(card) == seat
        cards = [*self.trick, card]
        best, led = winning_card(cards), SUIT[cards[0]]
        if SUIT[best] != led:
            return 0
        share = self.share(seat, led)
        cannot_duck = 1 - at_least(1, self.lower(best), share)
        return cannot_duck * at_least(1, self.higher(best), share) / 2


def decide(rules: Rules, request: Message) -> Action:
    legal: list[Any] = request["legal"]
    match request["type"]:
        case "play" if len(legal) > 1:
            return Player(rules, request).decide()
        case "bid" | "sure" | "maybe" | "nil":
            return Bidder(rules, request).decide()
        case "draw":
            card = request["card"]
            return "keep" if SUIT[card] == SPADES or card[0] in "QKA" else "discard"
        case "blind":
            behind = max(request["scores"]) - request["scores"][request["side"]]
            return "blind_nil" if rules.has_exchange and behind >= BLIND_NIL_WHEN_BEHIND else "look"
        case "pass":
            choose = max if request["seat"] in request["blind"] else min
            return str(choose(legal, key=Bidder(rules, request).danger))
    first: Action = legal[0]
    return first


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            rules = Rules.from_dict(message["rules"])
        if "legal" in message:
            print(json.dumps({"id": message["id"], "action": decide(rules, message)}), flush=True)


if __name__ == "__main__":
    main()
