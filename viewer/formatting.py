"""Formats the names of seats, bots and sides, and lists and numbers."""

from collections.abc import Iterable, Sequence

from matches.replay import Replay
from spades import RULE_SETS, Rules

DIRECTIONS_BY_SEAT_COUNT = {
    2: ("South", "North"),
    3: ("South", "West", "East"),
    4: ("South", "West", "North", "East"),
}


def get_seat_directions(rules: Rules) -> tuple[str, ...]:
    """Return each seat's compass direction. Seat 0 is South, and the others follow clockwise."""
    return DIRECTIONS_BY_SEAT_COUNT[rules.seats]


def get_seat_names(replay: Replay) -> list[str]:
    """Return each seat's bot, with its version if another version of it is at the table."""
    versions = {(seat.name, seat.version) for seat in replay.seats}
    names = [name for name, _ in versions]
    return [
        f"{seat.name} v{seat.version}" if seat.version and names.count(seat.name) > 1 else seat.name
        for seat in replay.seats
    ]


def get_side_names(replay: Replay) -> list[str]:
    names = get_seat_names(replay)
    return [" & ".join(dict.fromkeys(names[seat] for seat in side)) for side in replay.sides]


def format_rules(rules: Rules) -> str:
    """Return the nearest rule set's name and the options that differ, as "solo target=200"."""

    def list_words(name: str) -> list[str]:
        named = RULE_SETS[name].to_dict()
        changed = [item for item in rules.to_dict().items() if item not in named.items()]
        return [name, *(f"{option}={value}".lower() for option, value in changed)]

    shortest: list[str] = min(map(list_words, RULE_SETS), key=len)
    return " ".join(shortest)


def join_with_and(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def format_title(sides: Sequence[str]) -> str:
    return " against ".join(sides) if len(sides) == 2 else join_with_and(sides)


def use_minus_sign(text: object) -> str:
    """Replace hyphens with minus signs. Do not use it on text that may contain a bot's name."""
    return str(text).replace("-", "−")
