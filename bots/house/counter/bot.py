"""Counts the cards that have been played, and estimates probabilities from the rest.

It bids the number of tricks that its cards are likely to take. In play, it compares each card's
chance of taking this trick with its value if kept. It then weighs that by what its side wants:
to make its contract, to protect or attack a nil, to set an opponent, or to avoid bags.

The numbers in this file are estimates that were tuned for the classic game. Try changing them.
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

# How many fewer tricks it bids than it expects, at each table. A set costs far more than a bag.
BID_MARGIN = {"partners": 0.5, "solo": 0.1, "three": -0.3, "two": 2.0}
# The estimated chance of success that it needs to bid nil. Its estimates tend to be too low.
MIN_NIL_CHANCE = 0.33
# How many points its side must be behind before it bids blind nil.
BLIND_NIL_WHEN_BEHIND = 200

# The value of taking a trick, depending on why the side wants it.
VALUE_FOR_CONTRACT = 1.0
VALUE_TO_SET_OPPONENT = 0.7
VALUE_TO_KEEP_LEAD = 0.3
VALUE_OF_BAG = -0.3
# The value, on the same scale, of a nil bidder taking a trick.
VALUE_IF_PARTNER_FAILS_NIL = -3.0
VALUE_IF_OPPONENT_FAILS_NIL = 1.5


@cache
def chance_of_at_least(wanted: int, cards: int, share: float) -> float:
    """The chance that a seat has at least `wanted` of `cards` cards (a binomial distribution).

    `share` is the chance that it has any one of them.
    """
    return sum(
        comb(cards, held) * share**held * (1 - share) ** (cards - held)
        for held in range(wanted, cards + 1)
    )


def group_by_suit(cards: list[Card]) -> dict[str, list[Card]]:
    return {suit: [card for card in cards if SUIT[card] == suit] for suit in SUITS}


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


class CardCounter:
    """The cards that one seat can and cannot see, and the probabilities that follow from them."""

    def __init__(self, rules: Rules, request: Message) -> None:
        self.rules, self.request = rules, request
        self.seat: int = request["seat"]
        self.side: int = request["side"]
        self.partner = rules.partner_of(self.seat)
        self.opponents = [seat for seat in range(rules.seats) if seat not in rules.sides[self.side]]
        self.knowledge = Knowledge(rules, request)
        self.own = group_by_suit(request["hand"])
        self.unseen = group_by_suit(self.knowledge.unseen)

    def count_higher(self, card: Card) -> int:
        """How many unseen cards of its suit beat it."""
        return sum(ORDER[other] > ORDER[card] for other in self.unseen[SUIT[card]])

    def count_lower(self, card: Card) -> int:
        return len(self.unseen[SUIT[card]]) - self.count_higher(card)

    def count_guards(self, card: Card) -> int:
        """How many lower cards of its suit this hand has. They can be played first to save it."""
        return self.own[SUIT[card]].index(card)

    def chance_per_card(self, seat: int, suit: str) -> float:
        """The chance that the seat has one particular unseen card of the suit."""
        sizes, voids = self.knowledge.sizes, self.knowledge.voids
        if suit in voids[seat] or not sizes[seat]:
            return 0
        others = (other for other in range(self.rules.seats) if other != self.seat)
        void_places = sum(sizes[other] for other in others if suit in voids[other])
        return sizes[seat] / max(len(self.knowledge.unseen) - void_places, sizes[seat])

    def chance_holds(self, seat: int, wanted: int, suit: str) -> float:
        """The chance that the seat has at least `wanted` cards of the suit."""
        return chance_of_at_least(wanted, len(self.unseen[suit]), self.chance_per_card(seat, suit))

    def chance_not_trumped(self, turn: int, suit: str) -> float:
        """The chance that no opponent can trump when the suit is led for the `turn`th time."""
        return prod(
            1 - (1 - self.chance_holds(seat, turn, suit)) * self.chance_holds(seat, 1, SPADES)
            for seat in self.opponents
        )


class Bidder(CardCounter):
    """Answers the requests bid, sure, maybe and nil."""

    def decide(self) -> Action:
        request, tricks = self.request, self.estimate_tricks()
        margin = BID_MARGIN[self.rules.table]
        match request["type"]:
            case "sure":
                return int(tricks * 0.8)
            case "maybe":
                return self.nearest_legal(2 * (tricks - request["talk"][self.seat][0]))
            case "nil":
                return "nil" if self.should_bid_nil(tricks) else "no"
        if "talk" not in request:
            # In ordinary bidding it bids for its own hand.
            if self.should_bid_nil(tricks):
                return 0
            tricks += self.count_unbid_tricks(tricks) / 4
        elif self.partner not in request["nils"]:
            # In team bidding it bids for both partners.
            sure, maybe = request["talk"][self.partner]
            tricks += sure + maybe / 2 - margin
        is_near_penalty = request["bags"][self.side] >= BAG_LIMIT - 3
        return max(self.nearest_legal(tricks - margin + 0.3 * is_near_penalty), 1)

    def nearest_legal(self, tricks: float) -> int:
        legal: list[int] = self.request["legal"]
        return min(legal, key=lambda bid: abs(bid - tricks))

    def estimate_tricks(self) -> float:
        """Add up the tricks from high cards, from many spades, and from trumping short suits."""
        trumps = len(self.own[SPADES])
        high_spades = sum(map(self.value_high_spade, self.own[SPADES]))
        by_length = clamp(trumps - self.rules.tricks / 4, 0, trumps - high_spades)
        high_cards = sum(self.value_side_card(card) for suit in "CDH" for card in self.own[suit])
        chances_to_trump = sorted(
            self.chance_not_trumped(turn, suit)
            for suit in "CDH"
            for turn in range(len(self.own[suit]) + 1, 4)
        )
        spare = round(trumps - high_spades - by_length / 2)
        by_trumping = sum(chances_to_trump[::-1][:spare]) * (0.55 if by_length > 1 else 0.8)
        return high_spades + 0.7 * by_length + high_cards + by_trumping

    def position_from_top(self, card: Card) -> int:
        """1 for the top card of its suit, 2 for the next, and so on."""
        return self.count_higher(card) + len(self.own[SUIT[card]]) - self.count_guards(card)

    def value_side_card(self, card: Card) -> float:
        """The chance that a card which is not a spade takes a trick without being trumped."""
        higher, turn = self.count_higher(card), self.position_from_top(card)
        if self.rules.has_draw:
            # With two players, half of the unseen cards were discarded.
            higher, turn = higher // 2, turn - (higher + 1) // 2
        guard_factor = 1 if self.count_guards(card) >= higher else 0.3
        return self.chance_not_trumped(turn, SUIT[card]) * 0.8**higher * guard_factor

    def value_high_spade(self, card: Card) -> float:
        """The chance that a spade wins by its rank. It needs a guard for each higher spade."""
        higher = self.count_higher(card)
        guard_factor = 1 if self.count_guards(card) >= higher else 0.4
        return 0.85**higher * guard_factor if self.position_from_top(card) <= 5 else 0

    def count_unbid_tricks(self, tricks: float) -> float:
        """How much lower the other seats have bid than expected, given this hand's tricks."""
        usual = (self.rules.tricks - 1.5 - tricks) / (self.rules.seats - 1)
        return clamp(sum(usual - bid for bid in self.request["bids"] if bid is not None), -3, 3)

    def should_bid_nil(self, tricks: float) -> bool:
        """Whether nil is safe enough. It is stricter with a good hand, a weak partner or a lead."""
        request = self.request
        if self.partner in request["nils"] or tricks > 3:
            return False
        scores = request["scores"]
        lead = scores[self.side] - max(scores[self.rules.side_of(seat)] for seat in self.opponents)
        needed = MIN_NIL_CHANCE + 0.05 * (tricks - 1) + clamp(lead / 2000, -0.15, 0.1)
        if self.partner is not None and (bid := request["bids"][self.partner]):
            needed -= 0.03 * (min(bid, 7) - 3)
        return bool(prod(1 - self.nil_risk(card) for card in request["hand"]) > needed)

    def nil_risk(self, card: Card) -> float:
        """The chance that a nil bidder is forced to take a trick with this card."""
        suit, higher, turn = SUIT[card], self.count_higher(card), self.count_guards(card) + 1
        share = self.chance_per_card(self.opponents[0], suit)
        has_one = chance_of_at_least(1, higher, share)
        has_two = chance_of_at_least(2, higher, share)
        opponent_ducks = 1 - (1 - chance_of_at_least(turn, self.count_lower(card), share)) * has_one
        # Without a partner, only an opponent who needs the trick will play a higher card.
        cover = 0.5 if self.partner is None else 1
        uncovered = 1 - cover * (0.6 * has_one + 0.4 * has_two)
        if suit == SPADES:
            return max(uncovered * opponent_ducks, 0.45 if turn > 3 else 0)
        # A card with more guards is more likely to be trumped, or discarded before it is played.
        chance_played = (0.8, 0.7, 0.45, 0.15)[min(turn, 4) - 1]
        return uncovered * opponent_ducks ** len(self.opponents) * chance_played


class CardPlayer(CardCounter):
    """Answers the request play, by giving each legal card a score."""

    def __init__(self, rules: Rules, request: Message) -> None:
        super().__init__(rules, request)
        self.trick: list[Card] = request["trick"]
        self.order = rules.seats_from(request["leader"])
        self.still_to_play = self.order[len(self.trick) + 1 :]
        # The nil bidders who have not taken a trick yet.
        self.active_nils = [seat for seat in request["nils"] if not request["tricks"][seat]]

    def decide(self) -> Action:
        legal: list[Card] = self.request["legal"]
        if self.seat in self.active_nils:
            return max(legal, key=self.score_card_for_nil)
        trick_value = self.value_trick()
        return max(legal, key=lambda card: self.score_card(card, trick_value))

    def score_card_for_nil(self, card: Card) -> float:
        """Prefer a card that loses this trick, and then the one that is riskiest to keep."""
        risk = self.count_lower(card) / (len(self.unseen[SUIT[card]]) + 1)
        if self.trick and SUIT[card] != SUIT[self.trick[0]]:
            risk /= 1 + self.count_guards(card) / 2
        if self.find_winner_after(card) != self.seat:
            return 10 + risk + (SUIT[card] == SPADES)
        if not self.still_to_play:
            return risk
        return -self.chance_not_beaten(card, self.still_to_play) - risk / 10

    def score_card(self, card: Card, trick_value: float) -> float:
        score = trick_value * (self.chance_side_wins(card) - 0.85 * self.value_if_kept(card))
        for seat in self.active_nils:
            is_partner = seat == self.partner
            value = VALUE_IF_PARTNER_FAILS_NIL if is_partner else VALUE_IF_OPPONENT_FAILS_NIL
            score += value * self.chance_nil_wins(seat, card)
        if not self.trick and trick_value > 0:
            # Avoid leading spades, which can win later, or low from a suit with a high card.
            top = self.own[SUIT[card]][-1]
            score -= 0.1 * (SUIT[card] == SPADES or (top != card and self.count_higher(top) <= 1))
        return score

    def value_trick(self) -> float:
        """How much the side wants this trick. A negative value means that it wants to lose it."""
        request, left = self.request, len(self.request["hand"])
        needs = [self.count_needed(side) for side in range(len(self.rules.sides))]
        # A contract that is already made, or can no longer be made, needs nothing.
        needs = [need if 0 < need <= left else 0 for need in needs]
        if self.partner in self.active_nils:
            return VALUE_FOR_CONTRACT if needs[self.side] else VALUE_TO_KEEP_LEAD
        if needs[self.side] > sum(not self.count_higher(card) for card in self.own[SPADES]):
            return VALUE_FOR_CONTRACT
        # To set an opponent, the side must also take each trick that nobody needs, as a bag.
        affordable = 1 if request["bags"][self.side] >= BAG_LIMIT - 2 else 2
        is_cheap = left - sum(needs) <= affordable
        for side, need in enumerate(needs):
            if need and side != self.side and (is_cheap or self.is_about_to_win(side)):
                return VALUE_TO_SET_OPPONENT
        return VALUE_OF_BAG

    def count_needed(self, side: int) -> int:
        """How many more tricks the side needs for its contract."""
        request = self.request
        not_counted = request["nils"] if self.rules.nil_tricks == "bags" else []
        taken = sum(
            request["tricks"][seat] for seat in self.rules.sides[side] if seat not in not_counted
        )
        return int(request["contracts"][side] - taken)

    def is_about_to_win(self, side: int) -> bool:
        standings = zip(self.request["scores"], self.request["contracts"], strict=True)
        scores_if_made: list[int] = [
            score + POINTS_PER_TRICK * contract for score, contract in standings
        ]
        return scores_if_made[side] >= max(self.rules.target, *scores_if_made)

    def find_winner_after(self, card: Card) -> int:
        """The seat that is winning the trick once this card is played."""
        cards = [*self.trick, card]
        return self.order[cards.index(winning_card(cards))]

    def chance_to_beat(self, seat: int, best: Card, led: str) -> float:
        """The chance that a seat which has not played yet can beat the card `best`."""
        share = self.chance_per_card(seat, SUIT[best])
        overtakes = chance_of_at_least(1, self.count_higher(best), share)
        if led == SPADES:
            return overtakes
        out_of_suit = 1 - self.chance_holds(seat, 1, led)
        if SUIT[best] == SPADES:
            return out_of_suit * overtakes
        return overtakes + out_of_suit * self.chance_holds(seat, 1, SPADES)

    def chance_not_beaten(self, card: Card, seats: list[int]) -> float:
        """The chance that, after this card, none of the seats can beat the winning card."""
        cards = [*self.trick, card]
        best, led = winning_card(cards), SUIT[cards[0]]
        return prod(1 - self.chance_to_beat(seat, best, led) for seat in seats)

    def chance_side_wins(self, card: Card) -> float:
        """The chance that this side takes the trick if this card is played."""
        contenders = [seat for seat in self.still_to_play if seat not in self.active_nils]
        chance = 0.0
        if self.find_winner_after(card) not in self.opponents:
            later_opponents = [seat for seat in contenders if seat in self.opponents]
            chance = self.chance_not_beaten(card, later_opponents)
        if self.partner in contenders:
            chance += (1 - chance) * (1 - self.chance_not_beaten(card, [self.partner])) / 2
        return chance

    def value_if_kept(self, card: Card) -> float:
        """The chance that the card takes a later trick, plus a little for its rank."""
        suit, higher = SUIT[card], self.count_higher(card)
        rank = "23456789TJQKALB".index(card[0]) / 200
        if suit == SPADES:
            return 0.3 + 0.7 * 0.6**higher + rank
        is_led_now = not self.trick or SUIT[self.trick[0]] == suit
        guard_factor = 1 if self.count_guards(card) >= higher else 0.4
        not_trumped = self.chance_not_trumped(higher + 1 + is_led_now, suit)
        return not_trumped * 0.6**higher * guard_factor + rank

    def chance_nil_wins(self, seat: int, card: Card) -> float:
        """The chance that a nil bidder takes this trick if this card is played."""
        if seat not in self.still_to_play:
            return self.find_winner_after(card) == seat
        cards = [*self.trick, card]
        best, led = winning_card(cards), SUIT[cards[0]]
        if SUIT[best] != led:
            return 0
        share = self.chance_per_card(seat, led)
        cannot_duck = 1 - chance_of_at_least(1, self.count_lower(best), share)
        return cannot_duck * chance_of_at_least(1, self.count_higher(best), share) / 2


def decide(rules: Rules, request: Message) -> Action:
    legal: list[Any] = request["legal"]
    match request["type"]:
        case "play" if len(legal) > 1:
            return CardPlayer(rules, request).decide()
        case "bid" | "sure" | "maybe" | "nil":
            return Bidder(rules, request).decide()
        case "draw":
            card = request["card"]
            return "keep" if SUIT[card] == SPADES or card[0] in "QKA" else "discard"
        case "blind":
            behind = max(request["scores"]) - request["scores"][request["side"]]
            return "blind_nil" if rules.has_exchange and behind >= BLIND_NIL_WHEN_BEHIND else "look"
        case "pass":
            # The blind-nil bidder passes its riskiest card, and its partner passes back the safest.
            choose = max if request["seat"] in request["blind"] else min
            return str(choose(legal, key=Bidder(rules, request).nil_risk))
    # This answers hello, and a play with only one legal card.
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
