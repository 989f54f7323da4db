"""Says what kind of situation a decision was in, and how the action differed from the best."""

from matches.protocol import Message
from matches.review import DecisionReview
from spades import ORDER, Action, Rules
from spades.cards import SPADES, SUIT
from viewer.formatting import get_seat_directions

SITUATION_TITLES = {
    "draw": "Drawing cards",
    "blind": "Choosing blind nil",
    "bid": "Bidding",
    "pass": "Passing cards",
    "own_nil": "Playing its own nil",
    "partner_nil": "Covering its partner’s nil",
    "opponent_nil": "Playing against a nil",
    "contract_made": "After making its contract",
    "lead": "Leading",
    "follow": "Following suit",
    "void": "Trumping or discarding",
}
# Each completes "It ...".
HABIT_PHRASES = {
    "keeps": "keeps a card that it should discard",
    "discards": "discards a card that it should keep",
    "bad_nil": "bids nil when it should not",
    "missed_nil": "misses a good nil",
    "high_bid": "bids too high",
    "low_bid": "bids too low",
    "high_card": "chooses too high a card",
    "low_card": "chooses too low a card",
    "trumps": "trumps when it should discard",
    "no_trump": "discards when it should trump",
    "suit": "chooses the wrong suit",
}
_NILS = (0, "nil", "blind_nil")


def classify_situation(rules: Rules, request: Message) -> str:
    """Return the first key of SITUATION_TITLES that fits."""
    kind: str = request["type"]
    if kind != "play":
        return "bid" if kind in ("sure", "maybe", "nil") else kind
    seat, side, tricks = request["seat"], request["side"], request["tricks"]
    if unbroken := [each for each in request["nils"] if not tricks[each]]:
        if seat in unbroken:
            return "own_nil"
        return "partner_nil" if rules.partner_of(seat) in unbroken else "opponent_nil"
    uncounted = request["nils"] if rules.nil_tricks == "bags" else ()
    taken = sum(tricks[each] for each in rules.sides[side] if each not in uncounted)
    if taken >= request["contracts"][side]:
        return "contract_made"
    if not request["trick"]:
        return "lead"
    return "follow" if SUIT[request["legal"][0]] == SUIT[request["trick"][0]] else "void"


def classify_habit(request: Message, decision: DecisionReview) -> str:
    """Return the key of HABIT_PHRASES for an action that was not the best."""
    played, best = decision.played, decision.best
    if decision.type == "draw":
        return "keeps" if played == "keep" else "discards"
    if decision.type in ("play", "pass"):
        played, best = str(played), str(best)
        if SUIT[played] == SUIT[best]:
            return "high_card" if ORDER[played] > ORDER[best] else "low_card"
        if request["trick"] and SPADES in (SUIT[played], SUIT[best]):
            return "trumps" if SUIT[played] == SPADES else "no_trump"
        return "suit"
    # In the partners' talk, 0 is only a count.
    if decision.type not in ("sure", "maybe") and (played in _NILS or best in _NILS):
        return "bad_nil" if played in _NILS else "missed_nil"
    return "high_bid" if int(played) > int(best) else "low_bid"


def name_action(kind: str, action: Action) -> str:
    """Return an action as a player would say it, such as "KH", "nil" or "3 sure"."""
    if kind in ("sure", "maybe"):
        return f"{action} {kind}"
    return {0: "nil", "no": "no nil", "blind_nil": "blind nil"}.get(action, str(action))


def describe_position(rules: Rules, request: Message) -> dict[str, str]:
    """Return the bidding, the trick and the hand as text, by heading. Empty ones are left out."""
    directions, is_playing = get_seat_directions(rules), request["type"] == "play"
    bids = []
    for seat, bid in enumerate(request["bids"]):
        if bid is not None:
            taken = f"{request['tricks'][seat]} of " if is_playing else ""
            name = "blind nil" if seat in request["blind"] else bid or "nil"
            bids.append(f"{directions[seat]} {taken}{name}")
    talk = [
        f"{directions[seat]} {sure} sure" + ("" if maybe is None else f" and {maybe} maybe")
        for seat, (sure, maybe) in enumerate(request.get("talk", ()))
        if sure is not None and not is_playing
    ]
    trick = zip(rules.seats_from(request["leader"]), request["trick"], strict=False)
    rows = {
        "Talk": ", ".join(talk),
        "Tricks" if is_playing else "Bids": ", ".join(bids),
        "Table": ", ".join(f"{directions[seat]} {card}" for seat, card in trick),
        "Hand": " ".join(request["hand"]),
        "Card": request.get("card"),
    }
    return {name: text for name, text in rows.items() if text}
