"""Swiss pairing: like meets like, with no rematch and no second bye while that can be avoided."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import combinations, groupby

from ranking.tournaments.round_robin import Table

# The stand-in opponent of whoever has the bye.
NOBODY = 0
NEIGHBOURS = 4

# The better placed entrant comes first.
Pair = tuple[int, int]


class History:
    """Who has met whom, and how often."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._meetings: Counter[Pair] = Counter()
        for table in tables:
            seated = sorted(table) if len(table) > 1 else [NOBODY, *table]
            self._meetings.update(combinations(seated, 2))

    def meetings(self, a: int, b: int) -> int:
        return self._meetings[(a, b) if a < b else (b, a)]

    def pairs(self) -> Iterable[Pair]:
        """Every two who have met."""
        return self._meetings.keys()

    def byes(self, entrant: int) -> int:
        return self.meetings(NOBODY, entrant)


def pairings(
    order: Sequence[int], points: Mapping[int, float], history: History
) -> Iterator[list[Table]]:
    """The ways to pair the next round with no rematch, the closest by points first.

    If there is none, it gives the one way with the fewest rematches. `order` is by points.

    A round is a cheapest perfect matching. That takes cubic time on all possible pairs, so it is
    first sought among each entrant's few likeliest opponents, and the search widens on failure.
    """
    field = [*order, NOBODY] if len(order) % 2 else list(order)
    place = {entrant: index for index, entrant in enumerate(field)}
    costs = _costs(order, points)
    fresh = dict(costs)
    for a, b in history.pairs():
        fresh.pop((a, b), None)
        fresh.pop((b, a), None)
    if NOBODY in place and (fewest := min(map(history.byes, order))):
        # Everyone has had a bye, so another is no reason for a rematch.
        fresh |= {(e, NOBODY): costs[e, NOBODY] for e in order if history.byes(e) == fewest}

    def as_tables(pairs: Iterable[Pair]) -> list[Table]:
        tables = [(a,) if b == NOBODY else (a, b) for a, b in pairs]
        return sorted(tables, key=lambda table: (-len(table), place[table[0]]))

    width = NEIGHBOURS
    while True:
        pairs = _cheapest_matching(_likeliest(fresh, place, width))
        if 2 * len(pairs) == len(field) or width >= len(field):
            break
        width *= 3
    if 2 * len(pairs) == len(field):
        yield as_tables(pairs)
        yield from map(as_tables, _next_cheapest(fresh, pairs))
    else:
        repeat = len(field) * max(costs.values()) + 1
        with_repeats = {p: cost + repeat * history.meetings(*p) ** 2 for p, cost in costs.items()}
        yield as_tables(_cheapest_matching(with_repeats))


def _next_cheapest(costs: Mapping[Pair, int], best: list[Pair]) -> Iterator[list[Pair]]:
    """The other perfect matchings in order of cost, by Murty's method.

    Each differs from an earlier one first at some pair: it keeps those before, and bans that one.
    """
    queue: list[tuple[int, list[Pair], int, list[Pair]]] = []
    pairs, fixed = best, 0
    banned: list[Pair] = []
    while True:
        for index in range(fixed, len(pairs) - 1):
            kept, without = pairs[:index], [*banned, pairs[index]]
            taken = {entrant for pair in kept for entrant in pair}
            free = {
                p: cost for p, cost in costs.items() if taken.isdisjoint(p) and p not in without
            }
            if len(found := kept + _cheapest_matching(free)) == len(best):
                heappush(queue, (sum(costs[pair] for pair in found), found, index, without))
        if not queue:
            return
        _, pairs, fixed, banned = heappop(queue)
        yield pairs


def _costs(order: Sequence[int], points: Mapping[int, float]) -> dict[Pair, int]:
    """A gap in points costs most. Among equals, the upper half meets the lower half in order."""
    half: dict[int, int] = {}
    for _, equals in groupby(order, key=points.__getitem__):
        group = list(equals)
        half |= dict.fromkeys(group, len(group) // 2)
    half_point = len(order) ** 3
    costs = {}
    for (i, a), (j, b) in combinations(enumerate(order), 2):
        gap = round(2 * (points[a] - points[b]))
        costs[a, b] = half_point * gap**2 + (j - i - (0 if gap else half[a])) ** 2
    if len(order) % 2:
        for from_bottom, entrant in enumerate(reversed(order)):
            gap = round(2 * (points[entrant] - points[order[-1]]))
            costs[entrant, NOBODY] = half_point * 4 * gap**2 + len(order) ** 2 * from_bottom
    return costs


def _likeliest(costs: Mapping[Pair, int], place: Mapping[int, int], width: int) -> dict[Pair, int]:
    """Each entrant's cheapest pairs, and its nearest, which join groups of different points."""
    options: dict[int, list[Pair]] = {entrant: [] for entrant in place}
    distance = {}
    for pair in costs:
        a, b = pair
        options[a].append(pair)
        options[b].append(pair)
        distance[pair] = place[b] - place[a]
    kept = []
    for pairs in options.values():
        kept += sorted(pairs, key=costs.__getitem__)[:width]
        kept += sorted(pairs, key=distance.__getitem__)[: 2 * width]
    return {pair: costs[pair] for pair in kept}


def _cheapest_matching(costs: Mapping[Pair, int]) -> list[Pair]:
    # Imported late: it is slow to load, and most processes never pair a round.
    import networkx

    graph: networkx.Graph[int] = networkx.Graph()
    graph.add_weighted_edges_from((a, b, cost) for (a, b), cost in costs.items())
    matching = networkx.min_weight_matching(graph)
    return sorted((a, b) if (a, b) in costs else (b, a) for a, b in matching)
