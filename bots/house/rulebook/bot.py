"""Plays by the rulebook's advice, and by nothing cleverer.

Every rating is measured from this bot, so it never changes: a test holds its digest. For the same
reason it stands alone, without the engine, and leaves nothing to chance.
"""

import json
import sys
from typing import Any

Message = dict[str, Any]

RANKS = "23456789TJQKALB"  # L and B are the jokers.
SPADES = "S"


def rank(card: str) -> int:
    return RANKS.index(card[0])


def cost(card: str) -> tuple[bool, int]:
    """Orders cards by how dear they are to part with: any trump is dearer than any other card."""
    return card[1] == SPADES, rank(card)


def of_suit(suit: str, cards: list[str]) -> list[str]:
    return [card for card in cards if card[1] == suit]


def beats(card: str, best: str) -> bool:
    return rank(card) > rank(best) if card[1] == best[1] else card[1] == SPADES


class Rulebook:
    def __init__(self, hello: Message) -> None:
        self.seat: int = hello["seat"]
        self.seats = sum(len(side) for side in hello["sides"])
        self.team: list[int] = hello["sides"][hello["side"]]
        self.partner = next((seat for seat in self.team if seat != self.seat), None)
        self.deck = [rank + suit for suit in "CDHS" for rank in RANKS[:13]]
        if hello["rules"]["jokers"]:
            self.deck = [card for card in self.deck if card not in ("2C", "2H")] + ["LS", "BS"]

    def decide(self, request: Message) -> Any:
        hand, legal = request["hand"], request["legal"]
        match request["type"]:
            case "play":
                return self.play(request)
            case "bid":
                return self.bid(request)
            case "sure":
                return self.count_tricks(hand)[0]
            case "maybe":
                return min(self.count_tricks(hand)[1], legal[-1])
            case "nil":
                return "nil" if self.suits_nil(request) else "no"
            case "draw":
                card = request["card"]
                return "keep" if card[1] == SPADES or card[0] in "KA" else "discard"
            case "blind":
                # A last resort, for a side whose rivals are far ahead.
                behind = max(request["scores"]) - request["scores"][request["side"]]
                return "blind_nil" if behind >= 300 and "passed" in request else "look"
            case "pass":
                return (max if self.seat in request["blind"] else min)(legal, key=cost)
        return legal[0]

    def count_tricks(self, hand: list[str]) -> tuple[int, int]:
        """Sure tricks and maybe-tricks. Spades come first, then side aces and kings."""
        spades = of_suit(SPADES, hand)
        # A top trump wins if it has a small one to throw under each higher trump.
        top_trumps = of_suit(SPADES, self.deck)[::-1][:3]
        honours = sum(card in spades and len(spades) > at for at, card in enumerate(top_trumps))
        # The opponents hold spades too, so only those beyond a fair share win by length.
        fair_share = round(len(of_suit(SPADES, self.deck)) * len(hand) / len(self.deck))
        sure = min(len(spades), honours + max(len(spades) - fair_share, 0))
        spare_trumps = len(spades) - sure
        # Three players have more tricks to share than there are high cards to take them.
        maybe = 3 if self.seats == 3 else 0
        for suit in "CDH":
            ranks = [card[0] for card in of_suit(suit, hand)]
            # A king needs a small card beside it, and in a long suit it will be trumped.
            sure += ("A" in ranks) + ("K" in ranks and 1 < len(ranks) < 5)
            maybe += "Q" in ranks and len(ranks) > 2
            if len(ranks) < 2 and spare_trumps:
                maybe += 1
                spare_trumps -= 1
        return sure, maybe

    def suits_nil(self, request: Message) -> bool:
        """No trick in sight, few and low trumps, and a low card to duck with in every suit."""
        hand = request["hand"]
        spades = of_suit(SPADES, hand)
        return (
            self.partner not in request["nils"]
            and self.count_tricks(hand)[0] == 0
            and all(rank(card) < RANKS.index("T") for card in spades)
            and all(min(map(rank, of_suit(suit, hand)), default=0) <= 4 for suit in "CDH")
        )

    def bid(self, request: Message) -> int:
        legal: list[int] = request["legal"]
        if "talk" in request:
            talk = [request["talk"][seat] for seat in self.team if seat not in request["nils"]]
        elif self.suits_nil(request):
            return 0
        else:
            talk = [self.count_tricks(request["hand"])]
        # Bags add up, so half the maybe-tricks are bid as well.
        tricks: int = sum(sure for sure, _ in talk) + sum(maybe for _, maybe in talk) // 2
        return min(max(tricks, 1), legal[-1])

    def play(self, request: Message) -> str:
        legal: list[str] = sorted(request["legal"], key=cost)
        trick, tricks = request["trick"], request["tricks"]
        live_nils = [seat for seat in request["nils"] if tricks[seat] == 0]
        covering = self.partner in live_nils
        short = sum(tricks[seat] for seat in self.team) < request["contracts"][request["side"]]
        wants_tricks = self.seat not in live_nils and (short or covering)
        if not trick:
            return self.lead(request, legal, covering) if wants_tricks else min(legal, key=rank)

        best = trick[0]
        for card in trick[1:]:
            if beats(card, best):
                best = card
        winner = (request["leader"] + trick.index(best)) % self.seats
        winners = [card for card in legal if beats(card, best)]
        losers = [card for card in legal if card not in winners]
        is_last = len(trick) == self.seats - 1
        if not wants_tricks:
            return losers[-1] if losers else winners[-1 if is_last else 0]
        if not winners or (winner == self.partner and not covering):
            return legal[0]
        if is_last or winners[0][1] != trick[0][1]:
            return winners[0]
        return winners[-1] if covering or self.is_master(request, winners[-1]) else winners[0]

    def lead(self, request: Message, legal: list[str], covering: bool) -> str:
        """Cash the cards that nothing can beat, keeping the spades for last."""
        if masters := [card for card in legal if self.is_master(request, card)]:
            return masters[0]
        side_cards = [card for card in legal if card[1] != SPADES] or legal
        return side_cards[-1] if covering else side_cards[0]

    def is_master(self, request: Message, card: str) -> bool:
        """Whether every higher card of its suit is gone, or in this hand."""
        seen = {*request["hand"], *request["trick"], *request.get("discards", ())}
        seen.update(played for trick in request["history"] for played in trick["cards"])
        suit = of_suit(card[1], self.deck)
        return seen.issuperset(suit[suit.index(card) + 1 :])


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            bot = Rulebook(message)
        if "legal" in message:
            action = "ready" if message["type"] == "hello" else bot.decide(message)
            print(json.dumps({"id": message["id"], "action": action}), flush=True)


if __name__ == "__main__":
    main()
