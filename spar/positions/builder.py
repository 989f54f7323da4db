"""Turns the text of a position into a round of the engine.

The bidding is played on any deck, since it does not depend on the cards. With the cards that were
written, that gives the seat's request. `Round.from_request` then deals the hidden cards and plays
the whole round again, so a position that no game could reach is refused.
"""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from matches.wording import pluralise
from spades import (
    BAG_LIMIT,
    Action,
    Card,
    Knowledge,
    Round,
    Rules,
    Trick,
    winning_card,
)
from spades.exchange import CARDS_EXCHANGED
from spar.positions import bidding
from spar.positions.files import HAND_KEYS, PositionText, read_position_texts
from spar.positions.values import ValueReader
from viewer.formatting import get_seat_directions

Request = dict[str, Any]


@dataclass(frozen=True)
class Position:
    name: str
    place: str  # The file and the line.
    round: Round
    expected: list[Action]
    avoided: list[Action]

    def accepts(self, action: Action) -> bool:
        return action not in self.avoided and (action in self.expected or not self.expected)


def read_positions(path: Path, rules: Rules) -> list[Position]:
    """Read a file or a folder. `rules` are for the positions that name none."""
    return [_PositionBuilder(text, rules).build() for text in read_position_texts(path)]


class _PositionBuilder:
    def __init__(self, text: PositionText, default_rules: Rules) -> None:
        self.text = text
        self.values = ValueReader(text, default_rules)
        self.rules = self.values.rules
        self.directions = get_seat_directions(self.rules)

    def build(self) -> Position:
        request = self._build_request()
        knowledge = self._place_cards(request)
        with self.text["played" if "played" in self.text else "hand"].reading():
            guess = knowledge.guess(Random(0))
            if self.rules.has_draw and "discards" not in self.text:
                count = len(request["hand"]) + len(knowledge.played[request["seat"]])
                request["discards"] = list(guess.stock[:count])
                guess = guess._replace(stock=guess.stock[count:])
            round = Round.from_request(self.rules, request, guess)
        expected, avoided = (self.values.read_actions(round, key) for key in ("expect", "avoid"))
        if set(expected or round.legal_actions()) <= set(avoided):
            raise self.text["avoid"].error("This leaves no action that would pass.")
        start = self.text.start
        return Position(start.text, f"{start.path}:{start.line}", round, expected, avoided)

    def _build_request(self) -> Request:
        text, round = self.text, self._play_bidding()
        tricks = self._read_tricks(round)
        seat = self.values.read_seat("seat")
        if round.decision == "draw":
            decision, due = "draw", round.due if seat is None else seat
        elif round.decision == "pass" and "played" not in text and seat is None:
            raise text.start.error("After a blind nil, add `seat` to say whose decision this is.")
        else:
            if round.decision == "pass":
                self._play_exchange(
                    round, seat if "played" not in text else _get_due(round, tricks)
                )
            decision = round.decision or ""
            due = _get_due(round, tricks) if decision == "play" else round.due
        assert due is not None
        if "played" in text and decision != "play":
            needed = "`passed` and `received`" if decision == "pass" else "the rest of `bids`"
            raise text["played"].error(f"No card can be played yet. Add {needed}.")
        if seat not in (None, due):
            raise text["seat"].error(
                f"It is {self.directions[due]}'s turn here ({decision}). "
                "Check `dealer`, `bids` and `played`."
            )
        request = round.view(due) | tricks | {"type": decision}
        for key in ("discards", "passed", "received"):
            if key in request:
                request[key] = self.values.read_cards(key)
            elif key in text:
                raise text[key].error(f"These rules have no `{key}`. Check `rules`.")
        request.pop("card", None)
        if decision == "draw":
            if len(cards := self.values.read_cards("card")) != 1:
                raise text["card"].error("Write the one card that is offered.")
            request["card"] = cards[0]
        return request

    def _play_bidding(self) -> Round:
        text, rules = self.text, self.rules
        calls = []
        for line in text.lines.get("bids", []):
            with line.reading() as value:
                calls += [(line, call) for call in bidding.parse_calls(rules, value)]
        if (dealer := self.values.read_seat("dealer")) is None:
            first_bidder = calls[0][1].seat if calls else self.values.read_seat("seat")
            dealer = ((first_bidder or 0) - 1) % rules.seats
        sides = len(rules.sides)
        [number] = self.values.read_numbers("round", 1, range(1, rules.max_rounds + 1)) or [1]
        scores = self.values.read_numbers("scores", sides, range(-999_999, 1_000_000))
        bags = self.values.read_numbers("bags", sides, range(BAG_LIMIT))
        round = Round(rules, rules.deck, dealer, number=number, scores=scores, bags=bags)
        if "card" in text and (calls or not rules.has_draw):
            raise text["card"].error("A card is offered only with two players, before any bid.")
        while round.decision == "draw" and "card" not in text:
            round.apply("keep")
        for line, call in calls:
            with line.reading():
                bidding.apply_call(round, call)
        if round.decision == "blind" and "hand" in text:
            round.apply("look")
        return round

    def _play_exchange(self, round: Round, seat: int | None) -> None:
        """Pass any cards, until it is this seat's turn to pass one more than were written."""
        assert seat is not None
        left = {seat: "passed", self.rules.partner_of(seat): "received"}
        counts = {each: len(self.values.read_cards(key)) for each, key in left.items()}
        while round.decision == "pass" and counts.get(round.due) != 0:
            if round.due in counts:
                counts[round.due] -= 1
            round.apply(round.legal_actions()[0])

    def _read_tricks(self, round: Round) -> Request:
        """Return the request's `history`, `leader` and `trick`."""
        cards, seats = self.values.read_cards("played"), self.rules.seats
        if len(cards) >= seats * self.rules.tricks:
            raise self.text["played"].error("The round is over, so there is nothing to decide.")
        leader, history = round.leader, []
        while len(cards) >= seats:
            trick, cards = cards[:seats], cards[seats:]
            winner = (leader + trick.index(winning_card(trick))) % seats
            history.append(Trick(leader, tuple(trick), winner).to_dict())
            leader = winner
        return {"history": history, "leader": leader, "trick": cards}

    def _place_cards(self, request: Request) -> Knowledge:
        """Put the hand in the request. Return what is known, with any other given hands."""
        text, due = self.text, request["seat"]
        keys = {due: "hand"}
        for key in filter(text.__contains__, HAND_KEYS):
            with text[key].reading():
                seat = bidding.parse_seat(self.rules, key)
            if seat == due and "hand" in text:
                raise text[key].error(f"`hand` already gives {self.directions[due]}'s cards.")
            keys[seat] = key

        played = Knowledge(self.rules, request | {"hand": []}).played
        # A hand may be written as it was at the first lead, with the cards that it has played.
        hands = {
            seat: [card for card in self.values.read_cards(key) if card not in played[seat]]
            for seat, key in keys.items()
        }
        self._check_unique({keys[seat]: hand for seat, hand in hands.items()})
        request["hand"] = [] if request["type"] == "blind" else hands[due]
        if self.rules.has_exchange:
            self._check_exchange(request, played)
        knowledge = Knowledge(self.rules, request)
        for seat, hand in hands.items():
            if hand or request["type"] != "blind":
                self._check_size(request, keys[seat], seat, len(hand), knowledge.sizes[seat])
                knowledge.held[seat] = hand
                knowledge.unseen = [card for card in knowledge.unseen if card not in hand]
        drawn = len(hands[due]) + len(played[due])
        if "discards" in text and len(request["discards"]) != drawn:
            raise text["discards"].error(f"Write one card for each of the {drawn} that were kept.")
        return knowledge

    def _check_unique(self, hands: dict[str, list[Card]]) -> None:
        piles = {key: self.values.read_cards(key) for key in ("played", "discards", "card")} | hands
        places: dict[Card, str] = {}
        for key, cards in piles.items():
            for card in cards:
                if card in places:
                    where = "twice" if places[card] == key else f"in `{places[card]}` and also"
                    raise self.text[key].error(f"{card} is {where} in `{key}`.")
                places[card] = key

    def _check_exchange(self, request: Request, played: list[list[Card]]) -> None:
        seat, passed, received = request["seat"], request["passed"], request["received"]
        side = self.rules.sides[request["side"]]
        most = CARDS_EXCHANGED if set(side) & set(request["blind"]) else 0
        for key in "passed", "received":
            if len(request[key]) > min(most, len(set(request[key]))):
                raise self.text[key].error(
                    f"After a blind nil, each partner passes {CARDS_EXCHANGED} different cards."
                )
        own = {*request["hand"], *played[seat]}
        if lost := set(received) - own - set(passed):
            raise self.text["received"].error(f"{min(lost)} was received, but is not in the hand.")
        elsewhere = own.union(*(cards for other, cards in enumerate(played) if other not in side))
        if kept := elsewhere.intersection(passed).difference(received):
            raise self.text["passed"].error(f"{min(kept)} was passed, but another seat has it.")

    def _check_size(self, request: Request, key: str, seat: int, size: int, wanted: int) -> None:
        if request["type"] == "draw" and size >= self.rules.tricks and seat == request["seat"]:
            raise self.text[key].error("This hand is full, so no card is offered. Remove `card`.")
        if size != wanted:
            raise self.text[key].error(
                f"It is {self.directions[request['seat']]}'s turn. {self.directions[seat]} holds "
                f"{pluralise(wanted, 'card')} here, but `{key}` gives {size}."
            )


def _get_due(round: Round, tricks: Request) -> int:
    return int(tricks["leader"] + len(tricks["trick"])) % round.rules.seats
