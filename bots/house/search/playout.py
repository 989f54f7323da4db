"""The rest of a round, played quickly by rules of thumb with every hand open.

This is where the bot spends its time, so it plays on sets of bits and not on the engine's `Round`.
"""

from cardsets import (
    BIT,
    MASKS,
    SIDE_SUITS,
    SUIT_OF,
    TRUMPS,
    Cards,
    cheapest,
    dearest,
    highest,
    lowest,
)
from deals import Message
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
        # For a seat and its turn in the trick, the rivals that play after it.
        self.later = [
            [[at for at in order[1 : len(order) - turn] if at != partner] for turn in seats]
            for order, partner in zip(self.orders, self.partners, strict=True)
        ]

    def suggest(self, hands: list[Cards], bids: Bids) -> Cards:
        """What the rules of thumb would play for the seat that is due."""
        self.run(hands, bids)
        return self.played[len(self.request["trick"])]

    def run(self, hands: list[Cards], bids: Bids, first: str | None = None) -> tuple[Tricks, int]:
        """Each seat's tricks at the end, and how long our side waited for those that it needed."""
        request, sides = self.request, self.sides
        self.hands = hands = hands.copy()
        self.broken = request["spades_broken"]
        played: list[Cards] = []
        self.played = played
        tricks, winner, waited = request["tricks"].copy(), request["leader"], 0
        self.nils = nils = [seat for seat, bid in enumerate(bids) if bid == 0 and not tricks[seat]]
        needs = [0] * len(request["scores"])
        for seat, bid in enumerate(bids):
            needs[sides[seat]] += (bid or 0) - tricks[seat]
        given = [BIT[card] for card in (*request["trick"], first) if card]
        for left in range(len(request["hand"]), 0, -1):
            owed = [need if 0 < need <= left else 0 for need in needs]
            # With few tricks to spare, everyone plays to set the others.
            fight = left - sum(owed) <= 2 and any(owed)
            best = led = 0
            for turn, seat in enumerate(self.orders[winner]):
                if given:
                    card = given.pop(0)
                elif not turn:
                    card = self.lead(seat, fight or owed[sides[seat]] > 0)
                elif (card := hands[seat] & led or hands[seat]) & (card - 1):
                    # More than one card is legal, so there is a choice to make.
                    keen = fight or owed[sides[seat]] > 0
                    card = self.follow(seat, card, turn, led, best, winner, keen)
                hands[seat] &= ~card
                played.append(card)
                led = led or SUIT_OF[card]
                if card > best and card & (led | TRUMPS):
                    best, winner = card, seat
            self.broken |= not best & led
            tricks[winner] += 1
            needs[sides[winner]] -= 1
            if (need := needs[request["side"]]) > 0:
                waited += need
            if winner in nils:
                nils.remove(winner)
        return tuple(tricks), waited

    def lead(self, seat: int, keen: bool) -> Cards:
        """`keen` says whether the seat wants tricks."""
        hands, rivals = self.hands, self.later[seat][0]
        options = hands[seat] if self.broken else hands[seat] & ~TRUMPS or hands[seat]
        if self.partners[seat] in self.nils and seat not in self.nils:
            return dearest(options)
        if self.nils and seat not in self.nils:
            # Lead below the nil bidder's lowest card of a suit.
            for suit in MASKS.values():
                if 0 < lowest(options & suit) < lowest(hands[self.nils[0]] & suit):
                    return lowest(options & suit)
        if self.nils or not keen:
            return cheapest(options)
        # Cash a winner, or else lead low from the shortest suit that no rival can trump.
        quiet, shortest = 0, 99
        for suit in SIDE_SUITS:
            if mine := options & suit:
                threat = 0
                for rival in rivals:
                    threat |= hands[rival] & suit or hands[rival] & TRUMPS
                if mine > threat:
                    return highest(mine)
                if not threat & TRUMPS and mine.bit_count() < shortest:
                    quiet, shortest = lowest(mine), mine.bit_count()
        if not quiet and all(options > hands[rival] for rival in rivals):
            return highest(options)
        return quiet or cheapest(options)

    def follow(
        self, seat: int, options: Cards, turn: int, led: Cards, best: Cards, winner: int, keen: bool
    ) -> Cards:
        hands, nils, partner = self.hands, self.nils, self.partners[seat]
        winners = options & (led | TRUMPS) & -best
        if nils:
            if seat in nils or (winner in nils and winner != partner):
                keen = False
            elif partner in nils and (winner == partner or turn < 2):
                cover = highest(winners) if turn < 2 and winners & led else lowest(winners)
                return cover or cheapest(options)
            elif nils[0] in self.later[seat][turn] and lowest(hands[nils[0]] & led) > best:
                keen = False
        if not keen:
            if losers := options ^ winners:
                return dearest(losers)
            return highest(options) if turn == self.last_turn else lowest(options)
        if winners:
            threat = 0
            for rival in self.later[seat][turn]:
                threat |= hands[rival] & led or hands[rival] & TRUMPS
            sure = winners & -(1 << threat.bit_length())
            if sure and (winner != partner or threat > best):
                return lowest(sure)
        return cheapest(options)
