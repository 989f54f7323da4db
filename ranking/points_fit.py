"""Each player's points per deal relative to the anchor, fitted to all line-ups by least squares.

This is Massey's method: a player's expected lead over another is the difference of their values.
As for Elo, the intervals use the sandwich estimate of variance, with the board as the unit.

Boards with a fault are left out of the least squares, so that nobody gains from an opponent's
fault. They are then averaged into the value of the player that faulted, as in a gauntlet.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import combinations
from math import sqrt
from typing import NamedTuple, Protocol

from ranking import plain_algebra
from ranking.gauntlet_score import PSEUDO_BOARDS, PSEUDO_SD, t_quantile
from ranking.plain_algebra import Edges, Vector
from ranking.points_tally import UNITS_PER_POINT, PointsTally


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
    model = _MasseyModel(tallies, players)
    wanted = [node for node in range(1, len(players)) if _is_wanted(players[node], intervals_for)]
    values, errors = [0.0], {}
    if len(players) > 1:
        solver = make_solver(model.build_hessian(), len(players))
        values = solver.solve(model.sum_leads())
        covariance = model.estimate_covariance(values)
        errors = dict(zip(wanted, solver.compute_sandwich_errors(covariance, wanted), strict=True))

    estimates = {
        player: _Mean(values[node], errors.get(node, 0), model.boards[node])
        for node, player in enumerate(players)
    }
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
    neighbours = defaultdict(list)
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
        self.sides = len(tallies[0].players) if tallies else 0
        self.pairs = list(combinations(range(self.sides), 2))
        # Dividing a tally's lead by this gives the lead over the mean, in points.
        self.scale = UNITS_PER_POINT * self.sides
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

    def estimate_covariance(self, values: Vector) -> Edges:
        """Estimate the covariance of `sum_leads` from each board's residuals.

        A board's residuals add up to zero, so minus the product of two is the weight of an edge.
        """
        sides, scale, boards_by_node = self.sides, self.scale, self.boards
        # An edge's weight on one board, if a lead over the other sides has the pseudo-boards' SD.
        pseudo_weight = PSEUDO_SD**2 * (sides - 1) / sides**2
        edges = []
        for nodes, (_, boards, leads, products, _) in self.lineups:
            fitted = [values[node] * scale for node in nodes]
            mean = sum(fitted) / sides
            for pair, (a, b) in enumerate(self.pairs):
                if nodes[a] == nodes[b]:
                    continue
                first, second = fitted[a] - mean, fitted[b] - mean
                cross = first * leads[b] + second * leads[a] - boards * first * second
                observed = (cross - products[pair]) / scale**2
                # The end with fewer boards gets the pseudo-boards, and has used one degree of
                # freedom for its value. Against the anchor alone, this is a gauntlet's variance.
                count = min(boards_by_node[nodes[a]], boards_by_node[nodes[b]])
                total = count * observed + PSEUDO_BOARDS * boards * pseudo_weight
                edges.append((nodes[a], nodes[b], total / (count - 1 + PSEUDO_BOARDS)))
        return edges


class _Mean(NamedTuple):
    """A player's mean over its boards, and the standard error of that mean."""

    value: float
    error: float
    boards: int

    @property
    def margin(self) -> float:
        return t_quantile(self.boards - 1 + PSEUDO_BOARDS) * self.error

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
