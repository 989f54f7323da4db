"""Swiss pairing: like meets like, with no rematch and no second bye while that can be avoided."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, groupby

from ranking.tournaments.round_robin import Table

# The stand-in opponent of whoever has the bye.
NOBODY = 0
NEIGHBOURS = 4


class History:
    """Who has met whom, and how often."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._meetings: Counter[tuple[int, ...]] = Counter()
        for table in tables:
            seated = sorted(table) if len(table) > 1 else [NOBODY, *table]
            self._meetings.update(combinations(seated, 2))

    def meetings(self, a: int, b: int) -> int:
        return self._meetings[(a, b) if a < b else (b, a)]

    def byes(self, entrant: int) -> int:
        return self.meetings(NOBODY, entrant)


def pair(order: Sequence[int], points: Mapping[int, float], history: History) -> list[Table]:
    """The next round's pairs, best first, for entrants in order of points. A bye stands alone.

    It is a cheapest perfect matching. That takes cubic time on all possible pairs, so it is first
    sought among each entrant's few likeliest opponents, and the search widens only on failure.
    """
    field = [*order, NOBODY] if len(order) % 2 else list(order)
    costs = _costs(order, points)
    fresh = {pair: cost for pair, cost in costs.items() if not history.meetings(*pair)}
    place = {entrant: index for index, entrant in enumerate(field)}
    width = NEIGHBOURS
    while True:
        pairs = _cheapest_matching(_likeliest(fresh, place, width))
        if 2 * len(pairs) == len(field) or width >= len(field):
            break
        width *= 3
    if 2 * len(pairs) < len(field):
        repeat = len(field) * max(costs.values()) + 1
        pairs = _cheapest_matching(
            {pair: cost + repeat * history.meetings(*pair) ** 2 for pair, cost in costs.items()}
        )
    ordered = (sorted(pair, key=place.__getitem__) for pair in pairs)
    tables = [(a,) if b == NOBODY else (a, b) for a, b in ordered]
    return sorted(tables, key=lambda table: (-len(table), place[table[0]]))


def _costs(order: Sequence[int], points: Mapping[int, float]) -> dict[tuple[int, int], int]:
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


def _likeliest(
    costs: Mapping[tuple[int, int], int], place: Mapping[int, int], width: int
) -> dict[tuple[int, int], int]:
    """Each entrant's cheapest pairs, and its nearest, which join groups of different points."""
    options: dict[int, list[tuple[int, int]]] = {entrant: [] for entrant in place}
    for pair in costs:
        for entrant in pair:
            options[entrant].append(pair)
    kept = []
    for pairs in options.values():
        kept += sorted(pairs, key=costs.__getitem__)[:width]
        kept += sorted(pairs, key=lambda pair: place[pair[1]] - place[pair[0]])[: 2 * width]
    return {pair: costs[pair] for pair in kept}


def _cheapest_matching(costs: Mapping[tuple[int, int], int]) -> set[tuple[int, int]]:
    # Imported late: it is slow to load, and most processes never pair a round.
    import networkx

    graph: networkx.Graph[int] = networkx.Graph()
    graph.add_weighted_edges_from((a, b, cost) for (a, b), cost in costs.items())
    return set(networkx.min_weight_matching(graph))
