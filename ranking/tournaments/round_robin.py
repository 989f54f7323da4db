"""Round-robin schedules: every entrant meets every other, and all play equally many matches."""

from collections import defaultdict
from functools import lru_cache, reduce
from itertools import combinations
from operator import or_

# The entrants of one match. A pairing of one entrant is a bye.
Pairing = tuple[int, ...]
Schedule = tuple[tuple[Pairing, ...], ...]


@lru_cache(maxsize=8)
def schedule(size: int, sides: int) -> Schedule:
    """Return each round's pairings. Two entrants meet once, or with more sides at least once."""
    if sides == 2:
        return _schedule_by_circle_method(size)
    return _pack_into_rounds(_build_cyclic_design(size, sides))


def match_count(size: int, sides: int) -> int:
    """Count the matches. For two sides this avoids the schedule, which is slow in a large field."""
    return size * (size - 1) // 2 if sides == 2 else sum(map(len, schedule(size, sides)))


def _schedule_by_circle_method(size: int) -> Schedule:
    """Keep the top seed fixed and rotate the others, so that it meets the second seed last."""
    ring = list(range(2, size + size % 2 + 1))
    rounds = []
    for _ in range(len(ring)):
        row = [1, *ring]
        pairs = (sorted((row[i], row[-1 - i])) for i in range(len(row) // 2))
        rounds.append(tuple((a, b) for a, b in pairs if b <= size))
        ring.insert(0, ring.pop())
    return tuple(rounds)


def _build_cyclic_design(size: int, sides: int) -> list[Pairing]:
    """Build a cyclic covering design: put the entrants on a circle, and rotate a few patterns.

    Two entrants meet if some pattern has two places at their distance, so patterns are chosen
    greedily until every distance is covered. Rotation gives everyone the same number of matches.
    """

    def get_distances(pattern: list[int]) -> set[int]:
        return {min((a - b) % size, (b - a) % size) for a, b in combinations(pattern, 2)}

    uncovered = set(range(1, size // 2 + 1))
    pairings: list[Pairing] = []
    while uncovered:
        pattern = [0, max(uncovered)]
        while len(pattern) < sides:
            free = (place for place in range(size) if place not in pattern)
            pattern.append(
                max(free, key=lambda place: len(get_distances([*pattern, place]) & uncovered))
            )
        uncovered -= get_distances(pattern)
        pairings += (
            tuple(sorted((place + shift) % size + 1 for place in pattern)) for shift in range(size)
        )
    return list(dict.fromkeys(pairings))


def _pack_into_rounds(pairings: list[Pairing]) -> Schedule:
    """Put each pairing in the first round in which all its entrants are free."""
    busy: defaultdict[int, int] = defaultdict(int)  # For each entrant, a bit for each round.
    rounds: defaultdict[int, list[Pairing]] = defaultdict(list)
    for pairing in pairings:
        taken = reduce(or_, (busy[entrant] for entrant in pairing))
        first_free = ~taken & (taken + 1)
        rounds[first_free].append(pairing)
        for entrant in pairing:
            busy[entrant] |= first_free
    return tuple(map(tuple, rounds.values()))
