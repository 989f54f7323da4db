"""Plays the rest of a round quickly, by simple rules and with every hand visible.

The bot spends most of its time here, so this uses bit sets and not the engine's `Round`. Spar's
tests check these playouts against the engine.
"""

from bitsets import (
    BIT,
    MASKS,
    SIDE_SUITS,
    SUIT_OF,
    TRUMPS,
    CardSet,
    highest,
    lowest,
    strongest,
    weakest,
)
from sampler import Message
from spades import Rules

Bids = tuple[int | None, ...]
Tricks = tuple[int, ...]


class Playout:
    def __init__(self, rules: Rules, request: Message) -> None:
        seats = range(rules.seats)
        self.request, self.last_turn = request, rules.seats - 1
        self.sides = [rules.side_of(seat) for seat in seats]
        self.partners = [rules.partner_of(seat) for seat in seats]
        self.orders = [rules.seats_from(seat) for seat in seats]
        # For a seat and its turn in the trick, the opponents that play after it.
        self.opponents_after = [
            [[seat for seat in order[1 : len(order) - turn] if seat != partner] for turn in seats]
            for order, partner in zip(self.orders, self.partners, strict=True)
        ]

    def suggest(self, hands: list[CardSet], bids: Bids) -> CardSet:
        """Return the card that the playout's own rules would play now."""
        self.run(hands, bids)
        return self.played[len(self.request["trick"])]

    def run(self, hands: list[CardSet], bids: Bids, first: str | None = None) -> tuple[Tricks, int]:
        """Finish the round, beginning with the card `first` if it is given.

        Return each seat's tricks, and how long our side waited for the tricks that it needed.
        """
        request, sides = self.request, self.sides
        self.hands = hands = hands.copy()
        self.spades_broken = request["spades_broken"]
        played: list[CardSet] = []
        self.played = played
        tricks, winner, waited = request["tricks"].copy(), request["leader"], 0
        self.nils = nils = [seat for seat, bid in enumerate(bids) if bid == 0 and not tricks[seat]]
        needs = [0] * len(request["scores"])
        for seat, bid in enumerate(bids):
            needs[sides[seat]] += (bid or 0) - tricks[seat]
        # The cards that are already decided: those in the current trick, and then `first`.
        fixed = [BIT[card] for card in (*request["trick"], first) if card]
        for left in range(len(request["hand"]), 0, -1):
            # A contract that is already made, or can no longer be made, needs nothing.
            still_needed = [need if 0 < need <= left else 0 for need in needs]
            # With few tricks to spare, everyone plays to set the others.
            is_contested = left - sum(still_needed) <= 2 and any(still_needed)
            best = led = 0
            for turn, seat in enumerate(self.orders[winner]):
                if fixed:
                    card = fixed.pop(0)
                elif not turn:
                    card = self.lead(seat, is_contested or still_needed[sides[seat]] > 0)
                elif (legal := hands[seat] & led or hands[seat]).bit_count() == 1:
                    card = legal
                else:
                    wants_tricks = is_contested or still_needed[sides[seat]] > 0
                    card = self.follow(seat, legal, turn, led, best, winner, wants_tricks)
                hands[seat] &= ~card
                played.append(card)
                led = led or SUIT_OF[card]
                if card > best and card & (led | TRUMPS):
                    best, winner = card, seat
            # A winner that is not of the suit led is a trump, so spades are broken.
            self.spades_broken |= not best & led
            tricks[winner] += 1
            needs[sides[winner]] -= 1
            if (need := needs[request["side"]]) > 0:
                waited += need
            if winner in nils:
                nils.remove(winner)
        return tuple(tricks), waited

    def lead(self, seat: int, wants_tricks: bool) -> CardSet:
        """Choose the card that the seat leads."""
        hands, opponents = self.hands, self.opponents_after[seat][0]
        legal = hands[seat] if self.spades_broken else hands[seat] & ~TRUMPS or hands[seat]
        if self.partners[seat] in self.nils and seat not in self.nils:
            return strongest(legal)
        if self.nils and seat not in self.nils:
            # Lead below the nil bidder's lowest card of a suit.
            for suit in MASKS.values():
                if 0 < lowest(legal & suit) < lowest(hands[self.nils[0]] & suit):
                    return lowest(legal & suit)
        if self.nils or not wants_tricks:
            return weakest(legal)
        # Lead a sure winner, or else lead low from the shortest suit that no opponent can trump.
        safe_lead, shortest = 0, 99
        for suit in SIDE_SUITS:
            if own := legal & suit:
                threats = 0
                for opponent in opponents:
                    threats |= hands[opponent] & suit or hands[opponent] & TRUMPS
                if own > threats:
                    return highest(own)
                if not threats & TRUMPS and own.bit_count() < shortest:
                    safe_lead, shortest = lowest(own), own.bit_count()
        if not safe_lead and all(legal > hands[opponent] for opponent in opponents):
            return highest(legal)
        return safe_lead or weakest(legal)

    def follow(
        self,
        seat: int,
        legal: CardSet,
        turn: int,
        led: CardSet,
        best: CardSet,
        winner: int,
        wants_tricks: bool,
    ) -> CardSet:
        """Choose a card for a trick in which `winner` is ahead with the card `best`."""
        hands, nils, partner = self.hands, self.nils, self.partners[seat]
        # `& -best` keeps only the bits from `best` upwards.
        winners = legal & (led | TRUMPS) & -best
        if nils:
            if seat in nils or (winner in nils and winner != partner):
                wants_tricks = False
            elif partner in nils and (winner == partner or turn < 2):
                cover = highest(winners) if turn < 2 and winners & led else lowest(winners)
                return cover or weakest(legal)
            elif (
                nils[0] in self.opponents_after[seat][turn] and lowest(hands[nils[0]] & led) > best
            ):
                wants_tricks = False
        if not wants_tricks:
            if losers := legal ^ winners:
                return strongest(losers)
            return highest(legal) if turn == self.last_turn else lowest(legal)
        if winners:
            threats = 0
            for opponent in self.opponents_after[seat][turn]:
                threats |= hands[opponent] & led or hands[opponent] & TRUMPS
            # These are the winners that are higher than anything a later opponent can play.
            sure = winners & -(1 << threats.bit_length())
            if sure and (winner != partner or threats > best):
                return lowest(sure)
        return weakest(legal)
