"""Which bot sits where. Over the tables of a board, every bot plays every side's cards."""

from itertools import permutations

from spades import Rules


class SeatingError(ValueError):
    """The number of bots does not fit the rules."""


def tables(rules: Rules) -> range:
    """Return the table numbers of a board. There is one table per side."""
    return range(len(rules.sides))


def lineup(rules: Rules, bots: int) -> list[int]:
    """Return the bot for each seat before any rotation. There is one per side or one per seat."""
    sides = len(rules.sides)
    if bots not in (sides, rules.seats):
        per_seat = "" if sides == rules.seats else f" or {rules.seats} (one per seat)"
        raise SeatingError(f"These rules need {sides} bots (one per side){per_seat}, not {bots}.")
    return [seat % bots for seat in range(rules.seats)]


def places(rules: Rules, board: int, table: int) -> list[int]:
    """Return, for each seat, the index in the lineup of the bot that sits there.

    Each table moves every bot one seat clockwise. With more than two sides it also matters who
    plays after whom, so successive boards go through every order around the table.
    """
    order = tuple(range(rules.seats))
    if len(rules.sides) > 2:
        orders = [(0, *others) for others in permutations(order[1:])]
        order = orders[(board - 1) % len(orders)]
    return [order[(seat - table) % rules.seats] for seat in range(rules.seats)]


def seating(rules: Rules, bots: int, board: int, table: int) -> list[int]:
    """Return the bot at each seat."""
    bots_in_lineup = lineup(rules, bots)
    return [bots_in_lineup[place] for place in places(rules, board, table)]
