"""The rules of a round, for many tables at once.

This repeats the engine's rules in NumPy, for speed, and tests compare the two move for move. A set
of cards is an integer with one bit for each card. The last axis of every array is the tables.

It is the only module of the engine that needs NumPy, and no other imports it. Copies of
house:expert use it, so its public names must keep working.
"""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades import encoding
from spades.bidding import Bid, Blind
from spades.cards import ORDER, SPADES, SUIT, SUITS
from spades.decision import Decision
from spades.decision_order import get_decision_order
from spades.draw import Draw
from spades.exchange import Pass, PassBack
from spades.knowledge import Knowledge
from spades.play import Play
from spades.round import Round
from spades.rules import BLIND_NIL_DEFICIT, Rules
from spades.scoring import (
    BAG_LIMIT,
    BAG_PENALTY,
    BLIND_NIL_POINTS,
    NIL_POINTS,
    POINTS_PER_BAG,
    POINTS_PER_TRICK,
)
from spades.team_bidding import Contract, Maybe, Nil, Sure
from spades.trick import winning_card

__all__ = [
    "BITS_THAT_BEAT",
    "CARD_BITS",
    "NO_CARD",
    "NO_SUIT",
    "SPADE_SUIT",
    "SUIT_OF",
    "BatchRounds",
    "Booleans",
    "Integers",
]

Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]

# These two stand for the winning card and the suit led while the trick is empty.
NO_CARD, NO_SUIT = encoding.CARD_COUNT, len(SUITS)
SPADE_SUIT = SUITS.index(SPADES)
SIDE_SUITS = (1 << len(SUITS)) - 1 - (1 << SPADE_SUIT)
CARD_BITS = np.array([*(1 << index for index in ORDER.values()), 0])
SUIT_OF = np.array([SUITS.index(SUIT[card]) for card in ORDER])
SUIT_BITS = np.array([*encoding.SUIT_BITS.values(), 0])
BITS_THAT_BEAT = np.array([*encoding.BITS_THAT_BEAT.values(), 0])

_KINDS: list[type[Decision[Any]]]
_KINDS = [Draw, Blind, Sure, Maybe, Nil, Contract, Bid, Pass, PassBack, Play]
_ZERO = encoding.encode_action(0)


class BatchRounds:
    """One round at each of `n` tables. A parameter named `tables` is an array of their indexes."""

    dealer: Integers
    seat: Integers
    _turn: Integers

    def __init__(self, rules: Rules, n: int) -> None:
        self.rules = rules
        turns = [*get_decision_order(rules, dealer=0), (0, Play())]
        # By turn: how far from the dealer its seat is, and what it decides. The last is the play.
        self._turn_seats = np.array([seat for seat, _ in turns])
        self._turn_kinds = np.array([_KINDS.index(type(decision)) for _, decision in turns])
        self._turn_decisions = np.array([encoding.DECISIONS.index(each.name) for _, each in turns])
        self._fixed_actions = np.array([self._list_fixed_actions(each) for _, each in turns])
        self._play_turn = len(turns) - 1

        self.decks = np.zeros((n, len(rules.deck)), np.int64)
        self._set_state(np.zeros((12 + 2 * len(rules.sides) + 10 * rules.seats, n), np.int64))

    def _set_state(self, state: Integers) -> None:
        """Name the rows of the one array that holds everything but the decks."""
        self._state, self.n = state, state.shape[1]
        seats, sides = self.rules.seats, len(self.rules.sides)
        self.number, self.dealer, self.seat, self._turn = state[:4]
        self.leader, self.suit_led, self.best_card, self.best_seat = state[4:8]
        self._per_table = state[8:12]
        self.trick, self.trick_size, self.tricks_played, self.spades_broken = self._per_table
        self.scores, self.bags = state[12 : 12 + 2 * sides].reshape(2, sides, self.n)
        self._per_seat = state[12 + 2 * sides :].reshape(10, seats, self.n)
        # `given` is the cards passed or discarded, and `voids` has one bit for each suit.
        self.hands, self.played, self.given, self.voids, self.tricks = self._per_seat[:5]
        # `sure` and `maybe` are one more than what was said, and 0 until then.
        self.bids, self.nil, self.blind, self.sure, self.maybe = self._per_seat[5:]

    @classmethod
    def from_round(cls, round: Round) -> "BatchRounds":
        """Return one table in the state of an unfinished round. `decks` has only its stock."""
        if round.due is None:
            raise ValueError("The round is over.")
        rules, batch = round.rules, cls(round.rules, 1)
        batch.number[0], batch.dealer[0], batch.seat[0] = round.number, round.dealer, round.due
        batch._turn[0] = batch._play_turn - len(round._turns_left) - (round.decision != Play.name)
        batch.scores[:, 0], batch.bags[:, 0] = round.scores, round.bags
        batch.decks[0, len(rules.deck) - len(round.stock) :] = [ORDER[c] for c in round.stock]
        batch.leader[0], batch.best_card[0], batch.suit_led[0] = round.leader, NO_CARD, NO_SUIT
        if trick := round.trick:
            best = winning_card(trick)
            batch.best_card[0], batch.suit_led[0] = ORDER[best], SUIT_OF[ORDER[trick[0]]]
            batch.best_seat[0] = (round.leader + trick.index(best)) % rules.seats
        progress = len(trick), len(round.history), round.spades_broken
        batch._per_table[:, 0] = encoding.to_bits(trick), *progress
        knowledge = Knowledge(rules, round.view(0))
        for seat in range(rules.seats):
            batch._per_seat[:, seat, 0] = (
                encoding.to_bits(round.hands[seat]),
                encoding.to_bits(knowledge.played[seat]),
                encoding.to_bits({*round.passed[seat], *round.discards[seat]}),
                sum(1 << SUITS.index(suit) for suit in knowledge.voids[seat]),
                round.tricks[seat],
                round.bids[seat] or 0,
                seat in round.nils,
                seat in round.blind,
                *(0 if said is None else said + 1 for said in round.talk[seat]),
            )
        return batch

    def take(self, tables: Integers) -> "BatchRounds":
        """Return a copy of these tables. One that is named several times is repeated."""
        taken = copy(self)
        taken.decks = self.decks[tables]
        taken._set_state(self._state.take(tables, axis=1))
        return taken

    @property
    def is_playing(self) -> Booleans:
        """Whether everything that comes before the first lead is over."""
        return self._is_due(Play)

    @property
    def turns_before_play(self) -> Integers:
        """The most decisions that can still come before the first lead."""
        return self._play_turn - self._turn

    @property
    def decision(self) -> Integers:
        """The index in `encoding.DECISIONS` of what is decided next."""
        return self._turn_decisions[self._turn]

    def deal(self, tables: Integers, decks: Integers) -> None:
        """Begin a round, once `dealer`, `number`, `scores` and `bags` have been set for it."""
        rules, dealer = self.rules, self.dealer[tables]
        self.decks[tables] = decks
        self._per_table[:, tables] = self._per_seat[:, :, tables] = self._turn[tables] = 0
        self._begin_trick(tables, (dealer + 1) % rules.seats)
        if not rules.has_draw:
            dealt = CARD_BITS[decks[:, : rules.seats * rules.tricks]]
            for turn in range(rules.seats):
                hands = dealt[:, turn :: rules.seats].sum(axis=1)
                self.hands[(dealer + 1 + turn) % rules.seats, tables] = hands
        self._skip_to_next_decision(tables)

    def get_top_card(self) -> Integers:
        """Return the card that is on offer in the draw, or NO_CARD."""
        is_drawing = self._is_due(Draw)
        top = self.decks[np.arange(self.n), 2 * self._turn * is_drawing]
        return np.where(is_drawing, top, NO_CARD)

    def list_legal_actions(self) -> tuple[Integers, Integers]:
        """Return the legal cards, and the other legal actions with bit 0 for the number 0."""
        hand = self.hands.take(self.seat * self.n + np.arange(self.n))
        may_lead = np.where(self.spades_broken, hand, hand & ~SUIT_BITS[SPADE_SUIT])
        required = np.where(self.trick_size, hand & SUIT_BITS[self.suit_led], may_lead)
        cards = np.where(required, required, hand) * self._is_due(Play)
        if self.rules.has_exchange:
            cards |= hand * (self._is_due(Pass) | self._is_due(PassBack))
        others = self._fixed_actions[self._turn]
        if self.rules.team_bidding:
            tables = np.flatnonzero(self._is_due(Maybe))
            others[tables] >>= self.sure[self.seat[tables], tables] - 1
        return cards, others

    def apply(self, actions: Integers) -> Integers:
        """Take one legal action at each table, and return the tables whose round it ends."""
        playing = np.flatnonzero(self.is_playing)
        self.apply_before_play(actions)
        self._play_cards(playing, actions[playing])
        return np.flatnonzero(self.tricks_played == self.rules.tricks)

    def apply_before_play(self, actions: Integers) -> None:
        """Take the actions only at the tables that are not yet playing, while the others wait."""
        if len(bidding := np.flatnonzero(~self.is_playing)):
            kinds = self._turn_kinds[self._turn[bidding]]
            for kind in np.unique(kinds):
                tables = bidding[kinds == kind]
                self._apply_kind(_KINDS[kind], tables, actions[tables])
            self._turn[bidding] += 1
            self._skip_to_next_decision(bidding)

    def sum_by_side(self, per_seat: Integers) -> Integers:
        sides = len(self.rules.sides)
        return per_seat[:sides] + per_seat[sides:] if len(per_seat) > sides else per_seat

    def count_contract_tricks(self, tables: Integers | slice) -> Integers:
        """Return each side's tricks that count for its contract."""
        tricks = self.tricks[:, tables]
        if self.rules.nil_tricks == "bags":
            tricks = tricks * (1 - self.nil[:, tables])
        return self.sum_by_side(tricks)

    def score(self, tables: Integers) -> Integers:
        """Add the finished rounds to `scores` and `bags`, and return their `ScoreLine.worth`."""
        tricks, counted = self.tricks[:, tables], self.count_contract_tricks(tables)
        contract = self.sum_by_side(self.bids[:, tables])
        made = counted >= contract
        new_bags = self.sum_by_side(tricks) - np.where(made, contract, counted)
        stake = np.where(self.blind[:, tables], BLIND_NIL_POINTS, NIL_POINTS) * self.nil[:, tables]
        points: Integers = np.where(made, contract, -contract) * POINTS_PER_TRICK
        points += new_bags * POINTS_PER_BAG + self.sum_by_side(np.where(tricks, -stake, stake))
        penalties, self.bags[:, tables] = np.divmod(self.bags[:, tables] + new_bags, BAG_LIMIT)
        self.scores[:, tables] += points - penalties * BAG_PENALTY
        return points - new_bags * (BAG_PENALTY // BAG_LIMIT)

    def _is_due(self, kind: type[Decision[Any]]) -> Booleans:
        is_due: Booleans = self._turn_kinds[self._turn] == _KINDS.index(kind)
        return is_due

    def _list_fixed_actions(self, decision: Decision[Any]) -> int:
        numbers = range(self.rules.tricks + 1)
        legal: dict[object, Sequence[int | str]] = {
            Draw: ("keep", "discard"),
            Blind: ("look", "blind_nil"),
            Nil: ("no", "nil"),
            Contract: numbers[1:],
            **dict.fromkeys((Sure, Maybe, Bid), numbers),
        }
        actions = legal.get(type(decision), ())
        return sum(1 << encoding.encode_action(action) - _ZERO for action in actions)

    def _get_partner(self, seat: Integers) -> Integers:
        """Return the partner's seat, or the seat itself if it has none."""
        return (seat + len(self.rules.sides)) % self.rules.seats

    def _skip_to_next_decision(self, tables: Integers) -> None:
        while len(tables):
            turn = self._turn[tables]
            seat = (self.dealer[tables] + self._turn_seats[turn]) % self.rules.seats
            self.seat[tables] = np.where(turn == self._play_turn, self.leader[tables], seat)
            tables = tables[~self._is_asked(tables, seat, self._turn_kinds[turn])]
            self._turn[tables] += 1

    def _is_asked(self, tables: Integers, seat: Integers, kinds: Integers) -> Booleans:
        partner = self._get_partner(seat)
        is_blind, has_blind_partner = self.blind[seat, tables] > 0, self.blind[partner, tables] > 0
        deficit = self.scores[:, tables].max(axis=0)
        deficit -= self.scores[seat % len(self.rules.sides), tables]
        is_behind = (deficit >= BLIND_NIL_DEFICIT) | (self.rules.blind_nil == "always")
        by_kind: dict[object, Booleans] = {
            Blind: is_behind & ~has_blind_partner,
            Contract: (self.nil[seat, tables] == 0) & (self.bids[partner, tables] == 0),
            Pass: is_blind,
            PassBack: has_blind_partner,
            **dict.fromkeys((Sure, Maybe, Nil, Bid), ~is_blind),
        }
        return np.asarray(np.choose(kinds, [by_kind.get(kind, True) for kind in _KINDS]))

    def _apply_kind(self, kind: type[Decision[Any]], tables: Integers, actions: Integers) -> None:
        at = (self.seat[tables], tables)
        if kind is Draw:
            top, discards = 2 * self._turn[tables], actions == encoding.encode_action("discard")
            self.hands[at] |= CARD_BITS[self.decks[tables, top + discards]]
            self.given[at] |= CARD_BITS[self.decks[tables, top + ~discards]]
        elif kind is Blind:
            self.blind[at] = self.nil[at] = actions == encoding.encode_action("blind_nil")
        elif kind is Sure:
            self.sure[at] = actions - _ZERO + 1
        elif kind is Maybe:
            self.maybe[at] = actions - _ZERO + 1
        elif kind is Nil:
            self.nil[at] = actions == encoding.encode_action("nil")
        elif kind in (Bid, Contract):
            self.bids[at], self.nil[at] = actions - _ZERO, actions == _ZERO
        else:
            card = CARD_BITS[actions]
            self.hands[at] ^= card
            self.given[at] |= card
            self.hands[self._get_partner(at[0]), tables] |= card

    def _play_cards(self, tables: Integers, cards: Integers) -> None:
        seat, card, suit = self.seat[tables], CARD_BITS[cards], SUIT_OF[cards]
        is_lead = self.trick_size[tables] == 0
        led = np.where(is_lead, suit, self.suit_led[tables])
        is_off_suit, is_spade = suit != led, suit == SPADE_SUIT
        # Only a hand with nothing but spades may lead one before they are broken.
        is_forced_spade = is_lead & is_spade & (self.spades_broken[tables] == 0)
        # NumPy reads and writes a flat array several times as fast.
        at = seat * self.n + tables
        self.voids.ravel()[at] |= (1 << led) * is_off_suit | SIDE_SUITS * is_forced_spade
        self.hands.ravel()[at] ^= card
        self.played.ravel()[at] |= card
        self.spades_broken[tables] |= is_off_suit & is_spade
        self.suit_led[tables] = led
        self.trick[tables] |= card
        self.trick_size[tables] += 1
        self.seat[tables] = np.where(seat + 1 == self.rules.seats, 0, seat + 1)

        wins = is_lead | (card & BITS_THAT_BEAT[self.best_card[tables]] > 0)
        self.best_card[tables] = np.where(wins, cards, self.best_card[tables])
        self.best_seat[tables] = np.where(wins, seat, self.best_seat[tables])

        full = np.flatnonzero(self.trick_size == self.rules.seats)
        winner = self.best_seat[full]
        self.tricks[winner, full] += 1
        self.tricks_played[full] += 1
        self._begin_trick(full, winner)

    def _begin_trick(self, tables: Integers, leader: Integers) -> None:
        self.leader[tables] = self.seat[tables] = leader
        self.trick[tables] = self.trick_size[tables] = 0
        self.best_card[tables], self.suit_led[tables] = NO_CARD, NO_SUIT
