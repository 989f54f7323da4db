"""Puts actions, bids and the stages of a round into words."""

from collections.abc import Sequence

from matches.replay import Action
from matches.wording import pluralise
from spades import Round
from viewer.cards import card_name

_CHOICE_PHRASES = {
    "look": "looks at the cards",
    "blind_nil": "bids blind nil",
    "no": "does not bid nil",
    "nil": "bids nil",
}
# What the other seats see of an action whose cards are hidden from them, by the action's type.
PUBLIC_PHRASES = {"pass": "passes a card", "draw": "draws a card"}

_STAGES = {
    "draw": "the draw",
    "sure": "the partners’ talk",
    "maybe": "the partners’ talk",
    "pass": "the card exchange",
    "play": "trick 1",
}


def describe_action(action: Action, round: Round, deck: Sequence[str]) -> str:
    """Describe an action that has just been applied to `round`, such as "leads the 2 of clubs"."""
    choice = action.action
    match action.type:
        case "play":
            verb = "leads" if len(round.trick) == 1 else "plays"
            return f"{verb} the {card_name(str(choice))}"
        case "pass":
            return f"passes the {card_name(str(choice))}"
        case "draw":
            taken, discarded = map(card_name, get_last_draw(round, action.seat, deck))
            if choice == "keep":
                return f"keeps the {taken} and discards the {discarded}"
            return f"discards the {discarded} and takes the {taken}"
        case "sure":
            return f"is sure of {pluralise(int(choice), 'trick')}"
        case "maybe" if choice:
            return f"may take {pluralise(int(choice), 'more trick')}"
        case "maybe":
            return "expects no more tricks"
        case "bid":
            suffix = " for the side" if round.rules.team_bidding else ""
            return f"bids {choice or 'nil'}{suffix}"
    return _CHOICE_PHRASES[str(choice)]


def get_last_draw(round: Round, seat: int, deck: Sequence[str]) -> tuple[str, str]:
    """Return the card that the seat has just taken from the deck, and the one that it discarded."""
    return max(round.hands[seat], key=deck.index), round.discards[seat][-1]


def describe_stage(decision: str | None) -> str:
    """Name the stage of a round in which this decision is made, up to the first lead."""
    return _STAGES.get(decision or "", "the bidding")


def format_bid(round: Round, seat: int) -> str | None:
    if seat in round.nils:
        return "blind nil" if seat in round.blind else "nil"
    bid = round.bids[seat]
    return None if bid is None else str(bid)


def format_speech_bubble(round: Round, seat: int) -> str:
    """Return everything that a seat has said before the first lead, one line for each thing."""
    sure, maybe = round.talk[seat]
    bid = format_bid(round, seat)
    if sure is not None and round.bids[seat]:
        bid = f"we bid {bid}"
    lines = [sure is not None and f"{sure} sure", maybe is not None and f"{maybe} maybe", bid]
    return "\n".join(line for line in lines if line)
