"""Each player's lead in points per deal over the anchor, estimated from all of a ladder's boards.

1. Massey's method fits a value to each player by least squares, so that an expected lead is the
   difference of two values. As for Elo, errors are sandwich estimates with the board as the unit.
2. Real leads do not quite add up from pair to pair, since a style suits some opponents better than
   others. So the fitted value is combined with the player's own boards against the anchor, which
   count for more the worse the leads add up (the Fay-Herriot estimator).
3. Boards with a fault are left out of both steps, so that nobody gains from an opponent's fault.
   They are then averaged into the value of the player that faulted, as in a gauntlet.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import combinations
from math import sqrt
from typing import NamedTuple, Protocol

from ranking import plain_algebra
from ranking.gauntlet_score import PSEUDO_BOARDS, PSEUDO_SD, t_quantile
from ranking.plain_algebra import Edges, Vector
from ranking.points_tally import UNITS_PER_POINT, PointsTally

# An edge's two nodes, its boards, and the sums of squares within its line-up and between that and
# the fit. A board's residuals add up to zero, so minus the product of two takes a square's place.
_Residuals = tuple[int, int, int, float, float]


class PointsRating(NamedTuple):
    """Points per deal relative to the anchor, to one decimal."""

    value: float
    # Half the width of the 95% interval. None if it was not computed.
    margin: float | None

    @property
    def low(self) -> float | None:
        return None if self.margin is None else round(self.value - self.margin, 1)

    @property
    def high(self) -> float | None:
        return None if self.margin is None else round(self.value + self.margin, 1)


class Solver(Protocol):
    """The `Laplacian` of `ranking.algebra`, or the slower one of `ranking.plain_algebra`."""

    def solve(self, target: Vector) -> Vector: ...

    def compute_sandwich_errors(self, covariance: Edges, nodes: Sequence[int]) -> Vector: ...


def fit_points(
    tallies: Iterable[PointsTally],
    anchor: int,
    fault_points: float,
    intervals_for: Collection[int] | None = None,
    make_solver: Callable[[Edges, int], Solver] = plain_algebra.Laplacian,
) -> dict[int, PointsRating]:
    """Rate the anchor, and the players that have faulted or that a chain of boards links to it.

    A board counts as a lead of `fault_points` for a player that faulted on it. Intervals take most
    of the time. If `intervals_for` is given, only those players get one.
    """
    # Sorting makes even the rounding errors independent of the order of the results.
    tallies = sorted(tallies)
    players = _find_linked_players(tallies, anchor)
    estimates = {anchor: _Mean(0, 0, 0)}
    if len(players) > 1:
        wanted = [
            node for node in range(1, len(players)) if _is_wanted(players[node], intervals_for)
        ]
        means = _estimate_leads(_MasseyModel(tallies, players), wanted, make_solver)
        estimates |= {players[node]: mean for node, mean in means.items()}
    for player, faults in _list_fault_values(tallies, estimates, fault_points).items():
        estimates[player] = estimates.get(player, _Mean(0, 0, 0)).with_faults(faults)
    ratings = {
        # Adding 0.0 turns a negative zero into zero.
        player: PointsRating(
            round(mean.value, 1) + 0.0,
            round(mean.margin, 1) if _is_wanted(player, intervals_for) else None,
        )
        for player, mean in estimates.items()
    }
    return ratings | {anchor: PointsRating(0.0, 0.0)}


def _is_wanted(player: int, intervals_for: Collection[int] | None) -> bool:
    return intervals_for is None or player in intervals_for


def _find_linked_players(tallies: list[PointsTally], anchor: int) -> list[int]:
    """Return the anchor, followed by the players that boards without a fault link to it."""
    neighbours: dict[int, list[int]] = defaultdict(list)
    for tally in tallies:
        if tally.boards:
            for player in tally.players:
                neighbours[player] += tally.players
    linked, newest = {anchor}, {anchor}
    while newest := {other for player in newest for other in neighbours[player]} - linked:
        linked |= newest
    return [anchor, *sorted(linked - {anchor})]


class _MasseyModel:
    """The normal equations, as a graph with an edge for each pair of positions in each line-up.

    What is observed is each position's lead over the mean of all positions. Node 0 is the anchor.
    """

    def __init__(self, tallies: list[PointsTally], players: list[int]) -> None:
        node_by_player = {player: node for node, player in enumerate(players)}
        self.lineups = [
            ([node_by_player[player] for player in tally.players], tally)
            for tally in tallies
            if tally.boards and tally.players[0] in node_by_player
        ]
        self.sides = len(tallies[0].players)
        self.pairs = list(combinations(range(self.sides), 2))
        # Dividing a tally's lead by this gives the lead over the mean, in points.
        self.scale = UNITS_PER_POINT * self.sides
        # An edge's weight, for each unit of variance in a lead over the other sides.
        self.edge_share = (self.sides - 1) / self.sides**2
        self.boards = [0] * len(players)
        for nodes, tally in self.lineups:
            for node in set(nodes):
                self.boards[node] += tally.boards

    def build_hessian(self) -> Edges:
        return [
            (nodes[a], nodes[b], tally.boards / self.sides)
            for nodes, tally in self.lineups
            for a, b in self.pairs
            if nodes[a] != nodes[b]
        ]

    def sum_leads(self) -> Vector:
        totals = [0] * len(self.boards)
        for nodes, tally in self.lineups:
            for position, node in enumerate(nodes):
                totals[node] += tally.leads[position]
        return [total / self.scale for total in totals]

    def estimate_covariance(self, residuals: list[_Residuals], style_variance: float) -> Edges:
        """Estimate the covariance of `sum_leads`, from luck and from the choice of opponents."""
        edges = []
        for a, b, boards, within, between in residuals:
            # The end with fewer boards gets the pseudo-boards, and has used one degree of freedom
            # for its value. Against the anchor alone, this is a gauntlet's variance.
            count = min(self.boards[a], self.boards[b])
            pseudo = PSEUDO_BOARDS * boards * PSEUDO_SD**2 * self.edge_share
            luck = (count * (within + between) + pseudo) / (count - 1 + PSEUDO_BOARDS)
            edges.append((a, b, luck + style_variance * self.edge_share * boards**2))
        return edges

    def estimate_direct_leads(self) -> dict[int, "_Mean"]:
        """Return, by node, its lead on the boards where the anchor had all the other sides."""
        means = {}
        for nodes, (_, boards, leads, products, _) in self.lineups:
            if nodes.count(0) == self.sides - 1:
                position, scale = nodes.index(max(nodes)), UNITS_PER_POINT * (self.sides - 1)
                squares = -sum(
                    p for p, pair in zip(products, self.pairs, strict=True) if position in pair
                )
                spread = (squares - leads[position] ** 2 / boards) / scale**2
                variance = (spread + PSEUDO_BOARDS * PSEUDO_SD**2) / (boards - 1 + PSEUDO_BOARDS)
                mean = leads[position] / scale / boards
                means[max(nodes)] = _Mean(mean, sqrt(variance / boards), boards)
        return means

    def list_residuals(self, values: Vector) -> Iterator[_Residuals]:
        scale = self.scale
        for nodes, (_, boards, leads, products, _) in self.lineups:
            fitted = [values[node] for node in nodes]
            mean = sum(fitted) / self.sides
            for pair, (a, b) in enumerate(self.pairs):
                if nodes[a] != nodes[b]:
                    first = leads[a] / scale - boards * (fitted[a] - mean)
                    second = leads[b] / scale - boards * (fitted[b] - mean)
                    within = (leads[a] * leads[b] / boards - products[pair]) / scale**2
                    yield nodes[a], nodes[b], boards, within, -first * second / boards

    def estimate_style_variance(self, residuals: list[_Residuals]) -> float:
        """Estimate the variance of a line-up's true lead around the fit, by the method of moments.

        As in a random-effects analysis of variance, it is what varies between line-ups beyond luck.
        """
        observations = sum(len(set(nodes)) - 1 for nodes, _ in self.lineups)
        # The fit has absorbed the rest of the variance between line-ups.
        free_share = 1 - (len(self.boards) - 1) / observations
        excess = total_boards = 0.0
        for _, _, boards, within, between in residuals:
            if boards > 1 and free_share > 0:
                excess += between / free_share - within / (boards - 1)
                total_boards += boards
        return excess / total_boards / self.edge_share if excess > 0 else 0


class _Mean(NamedTuple):
    """A player's mean over its boards, and the standard error of that mean."""

    value: float
    error: float
    boards: int

    @property
    def margin(self) -> float:
        return t_quantile(self.boards - 1 + PSEUDO_BOARDS) * self.error

    def with_direct_lead(self, direct: "_Mean | None", style_variance: float) -> "_Mean":
        """Move a fitted value towards the lead that was measured against the anchor itself."""
        weight = style_variance / (style_variance + direct.error**2) if direct else 0
        value = self.value + weight * (direct.value - self.value) if direct else self.value
        variance = (1 - weight) * style_variance + ((1 - weight) * self.error) ** 2
        return _Mean(value, sqrt(variance), self.boards)

    def with_faults(self, faults: Counter[float]) -> "_Mean":
        """Average in more boards, which are given as the number that had each value."""
        count = faults.total()
        boards = self.boards + count
        gap = sum(value * times for value, times in faults.items()) / count - self.value
        # The share of faults is binomial. Its variance is taken after adding one board with a fault
        # and one without (Laplace's rule), so that it is not zero if every board had a fault.
        share = (count + 1) / (boards + 2)
        variance = (self.error * self.boards / boards) ** 2 + gap**2 * share * (1 - share) / boards
        return _Mean(self.value + gap * count / boards, sqrt(variance), boards)


def _estimate_leads(
    model: _MasseyModel, wanted: list[int], make_solver: Callable[[Edges, int], Solver]
) -> dict[int, _Mean]:
    """Estimate each node's lead on boards without a fault. Only `wanted` get their whole error."""
    solver = make_solver(model.build_hessian(), len(model.boards))
    values = solver.solve(model.sum_leads())
    residuals = list(model.list_residuals(values))
    style_variance = model.estimate_style_variance(residuals)
    covariance = model.estimate_covariance(residuals, style_variance)
    errors = dict(zip(wanted, solver.compute_sandwich_errors(covariance, wanted), strict=True))
    direct = model.estimate_direct_leads()
    # A lead over different opponents averages their styles. One over the anchor alone does not.
    style_variance *= model.sides - 1
    return {
        node: _Mean(values[node], errors.get(node, 0), boards).with_direct_lead(
            direct.get(node), style_variance
        )
        for node, boards in enumerate(model.boards)
        if node
    }


def _list_fault_values(
    tallies: list[PointsTally], estimates: dict[int, _Mean], fault_points: float
) -> dict[int, Counter[float]]:
    """Return, by player, what its boards with a fault count as, relative to the anchor."""
    values: dict[int, Counter[float]] = defaultdict(Counter)
    for tally in (tally for tally in tallies if any(tally.faults)):
        # A player that has no value yet is taken to be as good as the anchor.
        known = [estimates[each].value if each in estimates else 0 for each in tally.players]
        for player, value, count in zip(tally.players, known, tally.faults, strict=True):
            if count:
                opponents = (sum(known) - value) / (len(known) - 1)
                values[player][opponents + fault_points] += count
    return values
