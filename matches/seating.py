"""Who sits where, so that every bot holds every side's cards."""

from itertools import permutations

from spades import Rules


class SeatingError(ValueError):
    """A number of bots that these rules cannot seat."""


def tables(rules: Rules) -> range:
    return range(len(rules.sides))


def lineup(rules: Rules, bots: int) -> list[int]:
    """The bot that is given for each seat, from one bot per side or one per seat."""
    sides = len(rules.sides)
    if bots not in (sides, rules.seats):
        per_seat = "" if sides == rules.seats else f", or {rules.seats}, one per seat"
        raise SeatingError(f"These rules need {sides} bots, one per side{per_seat}, not {bots}.")
    return [seat % bots for seat in range(rules.seats)]


def places(rules: Rules, board: int, table: int) -> list[int]:
    """For each seat, the place in the lineup of whoever sits there."""
    order = tuple(range(rules.seats))
    if len(rules.sides) > 2:
        orders = [(0, *others) for others in permutations(order[1:])]
        order = orders[(board - 1) % len(orders)]
    return [order[(seat - table) % rules.seats] for seat in range(rules.seats)]


def seating(rules: Rules, bots: int, board: int, table: int) -> list[int]:
    """The bot at each seat."""
    given = lineup(rules, bots)
    return [given[place] for place in places(rules, board, table)]
