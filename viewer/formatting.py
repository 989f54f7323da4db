"""Seats, bots and actions as the viewer names them."""

from collections.abc import Iterable, Sequence

from matches.replay import Action, Replay
from matches.wording import pluralise
from spades import Round, Rules
from viewer.cards import card_name

PLACES = {
    2: ("South", "North"),
    3: ("South", "West", "East"),
    4: ("South", "West", "North", "East"),
}

_SAID = {
    "look": "looks at the cards",
    "blind_nil": "bids blind nil",
    "no": "does not bid nil",
    "nil": "bids nil",
}


def get_seat_directions(rules: Rules) -> tuple[str, ...]:
    """Each seat's point of the compass. Seat 0 is at the bottom, and the rest go clockwise."""
    return PLACES[rules.seats]


def get_seat_names(replay: Replay) -> list[str]:
    """A bot's version is named only where another version of it is at the table."""
    versions = {(seat.name, seat.version) for seat in replay.seats}
    names = [name for name, _ in versions]
    return [
        f"{seat.name} v{seat.version}" if names.count(seat.name) > 1 else seat.name
        for seat in replay.seats
    ]


def get_side_names(replay: Replay) -> list[str]:
    names = get_seat_names(replay)
    return [" & ".join(dict.fromkeys(names[seat] for seat in side)) for side in replay.sides]


def join_with_and(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def format_title(sides: Sequence[str]) -> str:
    return " against ".join(sides) if len(sides) == 2 else join_with_and(sides)


def use_minus_sign(text: object) -> str:
    """Numbers with a printer's minus sign. Not for text that may hold a name."""
    return str(text).replace("-", "−")


def deeds(action: Action, round: Round, deck: Sequence[str]) -> tuple[str, str | None]:
    """What the seat has just done and, if that is partly secret, what the others saw of it."""
    choice = action.action
    match action.type:
        case "play":
            verb = "leads" if len(round.trick) == 1 else "plays"
            return f"{verb} the {card_name(str(choice))}", None
        case "pass":
            return f"passes the {card_name(str(choice))}", "passes a card"
        case "draw":
            drawn = len(deck) - len(round.stock)
            top, below = map(card_name, deck[drawn - 2 : drawn])
            if choice == "keep":
                return f"keeps the {top} and discards the {below}", "draws a card"
            return f"discards the {top} and takes the {below}", "draws a card"
        case "sure":
            return f"is sure of {pluralise(int(choice), 'trick')}", None
        case "maybe":
            return (f"may take {choice} more" if choice else "expects no more"), None
        case "bid":
            whose = " for the side" if round.rules.team_bidding else ""
            return f"bids {choice or 'nil'}{whose}", None
    return _SAID[str(choice)], None


def bid_label(round: Round, seat: int) -> str | None:
    bid = round.bids[seat]
    if bid == 0:
        return "blind nil" if seat in round.blind else "nil"
    return None if bid is None else str(bid)


def call_label(round: Round, seat: int) -> str:
    """All that a seat has said before the play, on a line each."""
    sure, maybe = round.talk[seat]
    bid = bid_label(round, seat)
    if sure is not None and round.bids[seat]:
        bid = f"we bid {bid}"
    said = [sure is not None and f"{sure} sure", maybe is not None and f"{maybe} maybe", bid]
    return "\n".join(line for line in said if line)
