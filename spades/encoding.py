"""Turns a request into the input of a model, and a model's output into an action.

Training and the uploaded bot both use this module, so a model sees the same numbers in both.
Trained models depend on every position in an observation and on every action's index. So this
layout must never change: another one needs another module. docs/encoding.md describes it.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from spades.cards import CARDS_OF, ORDER, SUIT, SUITS, Card, beats
from spades.decision import Action
from spades.errors import IllegalAction, short_repr
from spades.knowledge import Knowledge
from spades.rules import Rules
from spades.scoring import score_side
from spades.trick import winning_card
from spades.view import Fields

__all__ = [
    "ACTIONS",
    "ACTION_COUNT",
    "LAYOUT",
    "OBSERVATION_SIZE",
    "SHAPES",
    "decode_action",
    "encode_action",
    "encode_mask",
    "encode_observation",
]

CARD_COUNT = 54
MAX_SEATS = 4
MAX_TRICKS = 17

ACTIONS: tuple[Action, ...] = (
    *ORDER,
    *range(MAX_TRICKS + 1),
    *("keep", "discard", "look", "blind_nil", "no", "nil"),
)
ACTION_COUNT = len(ACTIONS)
DECISIONS = ("draw", "blind", "sure", "maybe", "nil", "bid", "pass", "play")
TABLES = ("partners", "solo", "three", "two")

# A score is shown by which of these thresholds it reaches. They are closest together where one
# round can decide the game.
TO_GO_STEPS = (*range(1, 162, 10), 201, 251, 301, 401, 501, 701, 1001)
_LEADS = (1, 10, 20, 40, 70, 100, 150, 200, 300, 400)
LEAD_STEPS = (*(1 - lead for lead in reversed(_LEADS)), *_LEADS)
ROUNDS_LEFT_STEPS = (1, 2, 3, 5, 10)

# Each field's rows and columns, in the observation's order. Rows that stand for seats or sides
# begin with the observer's own, and go on clockwise.
SHAPES = {
    # One column for each card.
    "hand": (1, CARD_COUNT),
    "winners": (1, CARD_COUNT),
    "top_cards": (1, CARD_COUNT),
    "unseen": (1, CARD_COUNT),
    "trick": (1, CARD_COUNT),
    "winning_card": (1, CARD_COUNT),
    "given": (1, CARD_COUNT),
    "offered": (1, CARD_COUNT),
    "played": (MAX_SEATS, CARD_COUNT),
    # The decision and the trick.
    "decision": (1, len(DECISIONS)),
    "suit_lengths": (len(SUITS), 8),
    "tricks_left": (1, MAX_TRICKS),
    "suit_led": (1, len(SUITS)),
    "spades_broken": (1, 1),
    "winning_card_is_top": (1, 1),
    # One column for each seat.
    "dealer": (1, MAX_SEATS),
    "leader": (1, MAX_SEATS),
    "winning_seat": (1, MAX_SEATS),
    "nil": (1, MAX_SEATS),
    "blind_nil": (1, MAX_SEATS),
    "nil_intact": (1, MAX_SEATS),
    # One row for each seat.
    "voids": (MAX_SEATS, len(SUITS)),
    "bids": (MAX_SEATS, MAX_TRICKS),
    "tricks": (MAX_SEATS, MAX_TRICKS),
    "sure": (MAX_SEATS, 14),
    "maybe": (MAX_SEATS, 14),
    # One row for each side.
    "tricks_needed": (MAX_SEATS, MAX_TRICKS),
    "bags": (MAX_SEATS, 9),
    "points_to_go": (MAX_SEATS, len(TO_GO_STEPS)),
    # The game.
    "lead": (1, len(LEAD_STEPS)),
    "rounds_left": (1, len(ROUNDS_LEFT_STEPS)),
    "table": (1, len(TABLES)),
    "options": (1, 6),
}
_ENDS = list(accumulate(rows * columns for rows, columns in SHAPES.values()))
LAYOUT = dict(zip(SHAPES, map(slice, [0, *_ENDS], _ENDS), strict=False))
OBSERVATION_SIZE = _ENDS[-1]

# A field's value is a list with one integer for each row, whose bit `i` is column `i`. Rows that
# are left out are zero.
Rows = dict[str, list[int]]

_INDEX = {action: index for index, action in enumerate(ACTIONS)}
_BIT = {card: 1 << index for card, index in ORDER.items()}
_DIGITS_TO_NUMBERS = bytes.maketrans(b"01", b"\0\1")


def encode_observation(rules: Rules, request: Fields) -> list[int]:
    """Return what the seat knows, as `OBSERVATION_SIZE` zeros and ones.

    `request` is a request of the protocol other than `hello`, or the result of `Round.view`.
    """
    if "hand" not in request:
        raise ValueError(
            f"A message of the type {short_repr(request.get('type'))} has no observation. "
            'Answer hello with "ready", and encode only the later messages that have "legal".'
        )
    fields = _encode_cards(rules, request) | _encode_bidding(rules, request)
    fields |= _encode_scores(rules, request) | encode_rules(rules)
    bits = 0
    for name, rows in fields.items():
        start, columns = LAYOUT[name].start, SHAPES[name][1]
        for row in rows:
            bits |= row << start
            start += columns
    digits = f"{bits:0{OBSERVATION_SIZE}b}"[::-1]
    return list(digits.encode().translate(_DIGITS_TO_NUMBERS))


def encode_mask(request: Fields) -> list[int]:
    """Return `ACTION_COUNT` numbers: 1 for each legal action, and 0 for the others."""
    mask = [0] * ACTION_COUNT
    for action in request.get("legal", ()):
        mask[encode_action(action)] = 1
    return mask


def encode_action(action: Action) -> int:
    """Return the index of one of the protocol's actions."""
    if action not in _INDEX:
        raise IllegalAction(f"The action {short_repr(action)} has no index.")
    return _INDEX[action]


def decode_action(index: int) -> Action:
    """Return the action with this index, as a bot sends it. The index may be a NumPy integer."""
    if index not in range(ACTION_COUNT):
        raise IllegalAction(
            f"An action's index must be from 0 to {ACTION_COUNT - 1}, not {short_repr(index)}."
        )
    return ACTIONS[int(index)]


def to_bits(cards: Iterable[Card]) -> int:
    """Return a set of cards as an integer, with one bit for each card."""
    return sum(map(_BIT.__getitem__, cards))


SUIT_BITS = {suit: to_bits(CARDS_OF[suit]) for suit in SUITS}
BITS_THAT_BEAT = {best: to_bits(card for card in ORDER if beats(card, best)) for best in ORDER}


def encode_rules(rules: Rules) -> Rows:
    options = (
        rules.blind_nil == "behind",
        rules.blind_nil == "always",
        rules.has_exchange,
        rules.team_bidding,
        rules.jokers,
        rules.nil_tricks == "bags",
    )
    return {"table": [1 << TABLES.index(rules.table)], "options": [_flags(options)]}


def _encode_cards(rules: Rules, request: Fields) -> Rows:
    seats, trick = rules.seats_from(request["seat"]), request["trick"]
    knowledge = Knowledge(rules, request)
    hand, unseen = to_bits(request["hand"]), to_bits(knowledge.unseen)
    above_unseen = 0
    for suit in SUIT_BITS.values():
        above_unseen |= suit & -(1 << (unseen & suit).bit_length())
    offered = [request["card"]] if "card" in request else request.get("received", ())
    fields = {
        "hand": [hand],
        "top_cards": [hand & above_unseen],
        "unseen": [unseen],
        "given": [to_bits(request.get("passed") or request.get("discards", ()))],
        "offered": [to_bits(offered)],
        "played": [to_bits(knowledge.played[seat]) for seat in seats],
        "suit_lengths": [_count((hand & suit).bit_count(), 8) for suit in SUIT_BITS.values()],
        "tricks_left": [_count(rules.tricks - len(request["history"]), MAX_TRICKS)],
        "spades_broken": [int(request["spades_broken"])],
        "leader": [1 << seats.index(request["leader"])],
        "voids": [_flags([suit in knowledge.voids[seat] for suit in SUITS]) for seat in seats],
    }
    if trick:
        best = winning_card(trick)
        winner = (request["leader"] + trick.index(best)) % rules.seats
        fields |= {
            "winners": [hand & BITS_THAT_BEAT[best]],
            "trick": [to_bits(trick)],
            "winning_card": [_BIT[best]],
            "suit_led": [1 << SUITS.index(SUIT[trick[0]])],
            "winning_card_is_top": [int(_BIT[best] & above_unseen > 0)],
            "winning_seat": [1 << seats.index(winner)],
        }
    return fields


def _encode_bidding(rules: Rules, request: Fields) -> Rows:
    seats, nils, tricks = rules.seats_from(request["seat"]), request["nils"], request["tricks"]
    fields = {
        "decision": [1 << DECISIONS.index(request["type"]) if "type" in request else 0],
        "dealer": [1 << seats.index(request["dealer"])],
        "nil": [_flags([seat in nils for seat in seats])],
        "blind_nil": [_flags([seat in request["blind"] for seat in seats])],
        "nil_intact": [_flags([seat in nils and not tricks[seat] for seat in seats])],
        "bids": [_count(request["bids"][seat] or 0, MAX_TRICKS) for seat in seats],
        "tricks": [_count(tricks[seat], MAX_TRICKS) for seat in seats],
    }
    if "talk" in request:
        for part, name in enumerate(("sure", "maybe")):
            said = [request["talk"][seat][part] for seat in seats]
            # The first column tells saying 0 from not having spoken.
            fields[name] = [0 if number is None else _count(number + 1, 14) for number in said]
    return fields


def _encode_scores(rules: Rules, request: Fields) -> Rows:
    sides = [rules.side_of(request["seat"] + step) for step in range(len(rules.sides))]
    lines = [score_side(rules, side, request["bids"], request["tricks"]) for side in sides]
    scores = [request["scores"][side] for side in sides]
    return {
        "tricks_needed": [_count(line.contract - line.counted, MAX_TRICKS) for line in lines],
        "bags": [_count(request["bags"][side], 9) for side in sides],
        "points_to_go": [_steps(rules.target - score, TO_GO_STEPS) for score in scores],
        "lead": [_steps(scores[0] - max(scores[1:]), LEAD_STEPS)],
        "rounds_left": [_steps(rules.max_rounds - request["round"], ROUNDS_LEFT_STEPS)],
    }


def _flags(values: Sequence[bool]) -> int:
    return sum([1 << column for column, value in enumerate(values) if value])


def _count(number: int, columns: int) -> int:
    """Return a thermometer code: the first `number` columns are 1. Near numbers look alike."""
    return (1 << min(number, columns)) - 1 if number > 0 else 0


def _steps(number: int, thresholds: Sequence[int]) -> int:
    """Return a thermometer code with a 1 for each threshold that the number reaches."""
    return (1 << bisect_right(thresholds, number)) - 1
