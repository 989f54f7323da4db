"""Swiss pairing for two sides: within score groups, avoiding rematches and second byes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import combinations, groupby

from ranking.tournaments.round_robin import Pairing

# The dummy opponent of the entrant who has the bye.
NOBODY = 0
# How many opponents are considered for each entrant at first. The number triples on each failure.
INITIAL_WIDTH = 4

# The better placed entrant comes first.
Pair = tuple[int, int]


class History:
    """Who has met whom, and how often."""

    def __init__(self, pairings: Iterable[Pairing]) -> None:
        self._meetings: Counter[Pair] = Counter()
        for pairing in pairings:
            seated = sorted(pairing) if len(pairing) > 1 else [NOBODY, *pairing]
            self._meetings.update(combinations(seated, 2))

    def meetings(self, a: int, b: int) -> int:
        return self._meetings[(a, b) if a < b else (b, a)]

    def pairs(self) -> Iterable[Pair]:
        """Return each pair of entrants who have met."""
        return self._meetings.keys()

    def byes(self, entrant: int) -> int:
        return self.meetings(NOBODY, entrant)


def enumerate_candidates(
    order: Sequence[int], points: Mapping[int, float], history: History
) -> Iterator[list[Pairing]]:
    """Yield the ways to pair the next round with no rematch, the closest in match points first.

    If there is none, yield the one with the fewest rematches. `order` is by match points.

    A round is a minimum-weight perfect matching (Edmonds's blossom algorithm). That takes cubic
    time on all pairs, so each entrant's likeliest opponents are tried first, and more on failure.
    """
    field = [*order, NOBODY] if len(order) % 2 else list(order)
    place = {entrant: index for index, entrant in enumerate(field)}
    costs = _compute_costs(order, points)
    allowed = dict(costs)
    for a, b in history.pairs():
        allowed.pop((a, b), None)
        allowed.pop((b, a), None)
    if NOBODY in place and (fewest := min(map(history.byes, order))):
        # Everyone has had a bye, so a second bye is better than a rematch.
        allowed |= {(e, NOBODY): costs[e, NOBODY] for e in order if history.byes(e) == fewest}

    def to_pairings(pairs: Iterable[Pair]) -> list[Pairing]:
        pairings = [(a,) if b == NOBODY else (a, b) for a, b in pairs]
        return sorted(pairings, key=lambda pairing: (-len(pairing), place[pairing[0]]))

    width = INITIAL_WIDTH
    while True:
        pairs = _find_cheapest_matching(_keep_likeliest(allowed, place, width))
        if 2 * len(pairs) == len(field) or width >= len(field):
            break
        width *= 3
    if 2 * len(pairs) == len(field):
        yield to_pairings(pairs)
        yield from map(to_pairings, _enumerate_next_cheapest(allowed, pairs))
    else:
        # One rematch costs more than any round without one.
        penalty = len(field) * max(costs.values()) + 1
        with_rematches = {
            p: cost + penalty * history.meetings(*p) ** 2 for p, cost in costs.items()
        }
        yield to_pairings(_find_cheapest_matching(with_rematches))


def _enumerate_next_cheapest(costs: Mapping[Pair, int], best: list[Pair]) -> Iterator[list[Pair]]:
    """Yield the other perfect matchings in order of cost, by Murty's method.

    Each new matching keeps the first few pairs of an earlier one, and excludes its next pair.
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
            if len(found := kept + _find_cheapest_matching(free)) == len(best):
                heappush(queue, (sum(costs[pair] for pair in found), found, index, without))
        if not queue:
            return
        _, pairs, fixed, banned = heappop(queue)
        yield pairs


def _compute_costs(order: Sequence[int], points: Mapping[int, float]) -> dict[Pair, int]:
    """Give each possible pair a cost, which is mainly the square of its gap in match points.

    Within a score group, the top half meets the bottom half in order, as in the Dutch system.
    """
    half_group_size: dict[int, int] = {}
    for _, entrants in groupby(order, key=points.__getitem__):
        score_group = list(entrants)
        half_group_size |= dict.fromkeys(score_group, len(score_group) // 2)
    # This is large enough that a gap in match points outweighs the order within score groups.
    half_point_cost = len(order) ** 3
    costs = {}
    for (i, a), (j, b) in combinations(enumerate(order), 2):
        gap = round(2 * (points[a] - points[b]))
        costs[a, b] = half_point_cost * gap**2 + (j - i - (0 if gap else half_group_size[a])) ** 2
    if len(order) % 2:
        # The bye goes to the lowest entrant that can have it. Its gap in points counts double.
        for from_bottom, entrant in enumerate(reversed(order)):
            gap = round(2 * (points[entrant] - points[order[-1]]))
            costs[entrant, NOBODY] = half_point_cost * 4 * gap**2 + len(order) ** 2 * from_bottom
    return costs


def _keep_likeliest(
    costs: Mapping[Pair, int], place: Mapping[int, int], width: int
) -> dict[Pair, int]:
    """Keep each entrant's cheapest pairs, and its nearest, which connect the score groups."""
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


def _find_cheapest_matching(costs: Mapping[Pair, int]) -> list[Pair]:
    # NetworkX is imported here because it is slow to load, and most processes never pair a round.
    import networkx

    graph: networkx.Graph[int] = networkx.Graph()
    graph.add_weighted_edges_from((a, b, cost) for (a, b), cost in costs.items())
    matching = networkx.min_weight_matching(graph)
    return sorted((a, b) if (a, b) in costs else (b, a) for a, b in matching)
