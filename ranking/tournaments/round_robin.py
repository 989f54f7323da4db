"""Schedules in which everyone meets everyone, and all play equally many matches."""

from collections import defaultdict
from functools import lru_cache, reduce
from itertools import combinations
from operator import or_

Table = tuple[int, ...]
Schedule = tuple[tuple[Table, ...], ...]


@lru_cache(maxsize=8)
def schedule(size: int, sides: int) -> Schedule:
    """The tables of each round. Two sides meet exactly once, and more sides at least once."""
    return _circle(size) if sides == 2 else _in_rounds(_tables(size, sides))


def match_count(size: int, sides: int) -> int:
    """For two sides it needs no schedule, which is slow to make for a large field."""
    return size * (size - 1) // 2 if sides == 2 else sum(map(len, schedule(size, sides)))


def _circle(size: int) -> Schedule:
    """The top seed stays put while the rest turn, and meets the second seed last."""
    ring = list(range(2, size + size % 2 + 1))
    rounds = []
    for _ in range(len(ring)):
        row = [1, *ring]
        pairs = (sorted((row[i], row[-1 - i])) for i in range(len(row) // 2))
        rounds.append(tuple((a, b) for a, b in pairs if b <= size))
        ring.insert(0, ring.pop())
    return tuple(rounds)


def _tables(size: int, sides: int) -> list[Table]:
    """With the entrants on a circle, turn a few patterns all the way round.

    Two entrants meet if some pattern has two places at their distance. Turning treats everyone
    alike, so nobody needs a bye whatever the number of entrants.
    """

    def distances(pattern: list[int]) -> set[int]:
        return {min((a - b) % size, (b - a) % size) for a, b in combinations(pattern, 2)}

    unmet = set(range(1, size // 2 + 1))
    tables: list[Table] = []
    while unmet:
        pattern = [0, max(unmet)]
        while len(pattern) < sides:
            free = (place for place in range(size) if place not in pattern)
            pattern.append(max(free, key=lambda place: len(distances([*pattern, place]) & unmet)))
        unmet -= distances(pattern)
        tables += (tuple(sorted((p + turn) % size + 1 for p in pattern)) for turn in range(size))
    return list(dict.fromkeys(tables))


def _in_rounds(tables: list[Table]) -> Schedule:
    """Put each table in the first round in which all its entrants are free."""
    busy: defaultdict[int, int] = defaultdict(int)  # a bit for each round
    rounds: defaultdict[int, list[Table]] = defaultdict(list)
    for table in tables:
        taken = reduce(or_, (busy[entrant] for entrant in table))
        first_free = ~taken & (taken + 1)
        rounds[first_free].append(table)
        for entrant in table:
            busy[entrant] |= first_free
    return tuple(map(tuple, rounds.values()))
