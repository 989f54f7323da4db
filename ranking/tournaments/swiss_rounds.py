"""Choosing a Swiss round: the closest by points that leaves the later rounds free of rematches."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from ranking.tournaments import swiss_groups, swiss_pairs
from ranking.tournaments.round_robin import Table
from ranking.tournaments.swiss_lookahead import Position, find_schedule, first_with_a_schedule

# How many rounds are tried in order of points, before one is taken from a known schedule.
MAX_CANDIDATES = 30


def next_round(
    points: Mapping[int, float], played: Iterable[Table], sides: int, rounds_left: int
) -> list[Table]:
    """The tables, best first, and then a table of one for each bye.

    `points` has the entrants who are still in, and `rounds_left` counts this round too.
    """
    return list(_next_round(tuple(sorted(points.items())), tuple(played), sides, rounds_left))


@lru_cache(maxsize=256)
def rounds_without_rematch(size: int, sides: int, rounds: int) -> int:
    """For how many rounds, up to `rounds`, an event is sure to have no rematch if nobody leaves."""
    if sides == 2:
        # A schedule exists up to a whole round robin. A test shows that the search finds each.
        return min(rounds, size if size % 2 else size - 1)
    seeds = range(1, size + 1)
    second = Position.start(seeds, sides).after(swiss_groups.first_round(seeds, sides))

    def fails(total: int) -> bool:
        return find_schedule(second, total - 1) is None

    return bisect_left(range(1, rounds), True, key=fails) if fails(rounds) else rounds


# A contest asks for the same round to learn whether it is over, and again to draw it.
@lru_cache(maxsize=8)
def _next_round(
    scores: tuple[tuple[int, float], ...], played: tuple[Table, ...], sides: int, rounds_left: int
) -> list[Table]:
    points = dict(scores)
    order = sorted(points, key=lambda entrant: (-points[entrant], entrant))
    if sides > 2 and not played:
        return swiss_groups.first_round(order, sides)
    history = swiss_pairs.History(played)
    position = Position.start(order, sides).after(played)
    candidates: Iterator[list[Table]]
    if sides == 2:
        candidates = swiss_pairs.pairings(order, points, history)
    else:
        candidates = swiss_groups.seatings(order, position, history)
    closest = next(candidates)

    # An event that is too long for its field puts its rematches off for as long as it can.
    rounds = sum(position.has_room_for(count) for count in range(1, rounds_left + 1))
    # All first rounds are alike but for the names, so the first needs no look ahead.
    if not played or rounds == 0 or _cannot_get_stuck(position, rounds):
        return closest
    if first_with_a_schedule(position, [closest], rounds):
        return closest
    if (schedule := find_schedule(position, rounds)) is None:
        return closest
    if tables := first_with_a_schedule(position, islice(candidates, MAX_CANDIDATES), rounds):
        return tables
    by_points = sorted(schedule, key=lambda tables: _spread(tables, points))
    tables = first_with_a_schedule(position, by_points, rounds) or schedule[0]
    ordered = (tuple(sorted(table, key=order.index)) for table in tables)
    return sorted(ordered, key=lambda table: (-len(table), order.index(table[0])))


def _cannot_get_stuck(position: Position, rounds: int) -> bool:
    """By Dirac's theorem, a field can be paired while each has yet to meet half of it."""
    size = len(position.unmet)
    fewest = min(others.bit_count() for others in position.unmet.values())
    without_bye = sum(byes == 0 for byes in position.byes.values())
    return position.sides == 2 and 2 * (min(fewest, without_bye) - rounds) >= size


def _spread(tables: Sequence[Table], points: Mapping[int, float]) -> float:
    """The sum of the squared gaps in points. A bye counts as a match with the last."""
    last = min(points.values())
    groups = ([*map(points.__getitem__, table), *[last] * (len(table) == 1)] for table in tables)
    return sum((max(group) - min(group)) ** 2 for group in groups)
