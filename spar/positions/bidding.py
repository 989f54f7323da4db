"""Reads the `bids` of a position: all that was said before the first lead, in order."""

import re
from typing import NamedTuple

from spades import Action, Round, Rules
from spades.errors import short_repr
from spar.positions.files import FieldError
from viewer.formatting import get_seat_directions

BIDDING_DECISIONS = ("blind", "sure", "maybe", "nil", "bid")
# The answers that a writer may leave out, because a later call shows that they were given.
_IMPLIED_ANSWERS = {"blind": "look", "nil": "no"}
_ANSWERS: dict[str, tuple[Action, ...]] = {"blind": ("look", "blind_nil"), "nil": ("no", "nil", 0)}


class Call(NamedTuple):
    """One thing that was said. The seat and the decision are None unless they were written."""

    action: Action
    seat: int | None
    decision: str | None


def split_words(text: str) -> list[str]:
    text = re.sub(r"blind[\s_-]*nil", "blind_nil", text.lower())
    return re.findall(r"""[^\s,;|/"'‘’“”]+""", text)


def parse_seat(rules: Rules, text: str) -> int:
    """Return the seat with this direction, initial or number."""
    directions = get_seat_directions(rules)
    for seat, direction in enumerate(directions):
        if text.lower() in (direction.lower(), direction[0].lower(), str(seat)):
            return seat
    raise FieldError(
        f"There is no seat {short_repr(text)}. Under these rules, the seats are "
        f"{', '.join(directions)}, or 0 to {rules.seats - 1}."
    )


def parse_calls(rules: Rules, text: str) -> list[Call]:
    calls = []
    seat = decision = None
    for word in split_words(text):
        if word in ("sure", "maybe"):
            decision = word
        elif word in ("south", "west", "north", "east", *"swne"):
            if seat is not None:
                break
            seat = parse_seat(rules, word)
        elif (action := parse_word(word)) in ("nil", "no", "look", "blind_nil", *range(100)):
            calls.append(Call(action, seat, decision))
            seat = decision = None
        else:
            raise FieldError(
                f"{short_repr(word)} is not a bid. Write the bids in the order they were made, "
                "such as `3, nil, 4` or `West 3, North nil`."
            )
    if seat is not None or decision:
        raise FieldError("Write each seat, and `sure` or `maybe`, before its bid: `West sure 3`.")
    return calls


def parse_word(word: str) -> Action:
    return int(word) if re.fullmatch("[0-9]{1,9}", word) else word


def apply_call(round: Round, call: Call) -> None:
    while round.decision in _IMPLIED_ANSWERS and not _answers_question(round, call):
        round.apply(_IMPLIED_ANSWERS[round.decision])
    if round.due is None or round.decision not in BIDDING_DECISIONS:
        raise FieldError(f"The bidding is over before {call.action}. Remove the extra bids.")
    directions = get_seat_directions(round.rules)
    if call.seat not in (None, round.due):
        raise FieldError(
            f"It is {directions[round.due]}'s turn to bid, not {directions[call.seat or 0]}'s. "
            "Write the bids in the order they were made, from the dealer's left."
        )
    if call.decision not in (None, round.decision):
        raise FieldError(
            f"{directions[round.due]} is asked for `{round.decision}` here, not `{call.decision}`."
        )
    if call.action == "blind_nil" and round.decision != "blind":
        raise FieldError(
            f"{directions[round.due]} may not bid blind nil here. Check `rules` and `scores`."
        )
    round.apply(spell_nil(round, call.action))


def spell_nil(round: Round, action: Action) -> Action:
    """Return the action as the protocol has it. Nil is 0 in a bid, and "nil" in team bidding."""
    if action not in (0, "nil") or round.decision not in ("bid", "nil"):
        return action
    return 0 if round.decision == "bid" else "nil"


def _answers_question(round: Round, call: Call) -> bool:
    is_answer = call.action in _ANSWERS[round.decision or ""]
    return is_answer and call.seat in (None, round.due) and call.decision is None
