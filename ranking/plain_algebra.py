"""Linear algebra on the graph of which players have met, with the standard library only.

`ranking.algebra` does the same with SciPy. Here the time grows with the cube of the graph's size.
"""

from collections.abc import Sequence
from math import sqrt
from operator import mul

Vector = list[float]
# A weighted graph, as the two nodes and the weight of each edge.
Edges = list[tuple[int, int, float]]


def sum_by_node(edges: Edges, size: int) -> Vector:
    totals = [0.0] * size
    for a, b, weight in edges:
        totals[a] += weight
        totals[b] += weight
    return totals


class Laplacian:
    """A connected graph's Laplacian, with node 0 fixed at zero, as its Cholesky factorisation."""

    def __init__(self, edges: Edges, size: int) -> None:
        self._size = size
        lower = [[0.0] * node + [total] for node, total in enumerate(sum_by_node(edges, size))]
        for a, b, weight in edges:
            lower[max(a, b)][min(a, b)] -= weight
        self._rows: list[Vector] = []
        for _, *entries, diagonal in lower[1:]:
            row = _substitute(self._rows, entries)
            self._rows.append([*row, sqrt(diagonal - _dot(row, row))])
        # The transpose, with its rows and columns reversed, is lower triangular too.
        self._reversed_columns = [
            [row[column] for row in reversed(self._rows[column:])]
            for column in reversed(range(size - 1))
        ]

    def solve(self, target: Vector) -> Vector:
        halfway = _substitute(self._rows, target[1:])
        return [0.0, *reversed(_substitute(self._reversed_columns, halfway[::-1]))]

    def compute_sandwich_errors(self, covariance: Edges, nodes: Sequence[int]) -> Vector:
        """Return these nodes' standard errors, if the target has the covariance of this graph."""
        errors = []
        for node in nodes:
            column = self.solve([float(node == other) for other in range(self._size)])
            variance = sum(weight * (column[a] - column[b]) ** 2 for a, b, weight in covariance)
            errors.append(sqrt(max(variance, 0)))
        return errors


def _substitute(rows: list[Vector], target: Vector) -> Vector:
    """Solve a lower triangular system by forward substitution."""
    solution: Vector = []
    for row, value in zip(rows, target, strict=True):
        solution.append((value - _dot(row, solution)) / row[-1])
    return solution


def _dot(first: Sequence[float], second: Sequence[float]) -> float:
    """Multiply two vectors, as far as the shorter one goes."""
    total: float = sum(map(mul, first, second))
    return total
