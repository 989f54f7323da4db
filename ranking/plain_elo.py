"""The fit of `ranking.elo` with the standard library only, for `spar ratings` without SciPy.

NumPy and SciPy would more than triple the size of the author's tools. This module gives the same
ratings, but its time grows with the cube of the number of players. The model is explained there.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from math import exp, log1p, sqrt
from operator import mul
from typing import NamedTuple

from ranking.elo_constants import (
    LOPSIDED_EXPONENT,
    PRIOR_PRECISION,
    PSEUDO_GAMES,
    PSEUDO_HALVED_AT,
    STEP_TOLERANCE,
)
from ranking.rating import Rating
from ranking.scale import ANCHOR_ELO, ELO_PER_LOGIT, Z95, win_chance
from ranking.tally import Tally

Vector = list[float]
# A weighted graph, as the two nodes and the weight of each edge.
Graph = list[tuple[int, int, float]]


class _Pair(NamedTuple):
    """The results between two positions of a line-up. Node 0 is the anchor."""

    first: int
    second: int
    games: int
    wins: float

    def win_chance(self, strengths: Vector) -> float:
        return win_chance(ELO_PER_LOGIT * (strengths[self.first] - strengths[self.second]))


def fit(tallies: Iterable[Tally], anchor: int) -> dict[int, Rating]:
    """Rate the anchor and every player that has played."""
    played = sorted(tally for tally in tallies if tally.boards)
    if not played:
        return {anchor: Rating(ANCHOR_ELO, 0.0, 0.0, 0)}
    players = [anchor, *sorted({each for tally in played for each in tally.players} - {anchor})]
    nodes = {player: node for node, player in enumerate(players)}
    # The last node is the mean of the prior.
    size = len(players) + 1
    pairs = [pair for tally in played for pair in _list_pairs(tally, nodes)]
    strengths = _maximise_posterior(pairs, size)
    hessian = _build_hessian(pairs, strengths)
    covariance = _estimate_gradient_covariance(played, nodes, strengths)
    cholesky = _Cholesky(hessian, size)
    curvatures, variances = _sum_by_node(hessian, size), _sum_by_node(covariance, size)
    boards: Counter[int] = Counter()
    for tally in played:
        boards.update(dict.fromkeys(tally.players, tally.boards))

    ratings = {anchor: Rating(ANCHOR_ELO, 0.0, 0.0, boards[anchor])}
    for node, player in enumerate(players[1:], 1):
        column = cholesky.solve([float(node == other) for other in range(size)])
        sandwich = sum(weight * (column[a] - column[b]) ** 2 for a, b, weight in covariance)
        ratings[player] = Rating(
            elo=ANCHOR_ELO + ELO_PER_LOGIT * strengths[node],
            margin=Z95 * ELO_PER_LOGIT * sqrt(max(sandwich, 0)),
            doubt=ELO_PER_LOGIT * sqrt(max(variances[node], 0)) / curvatures[node],
            boards=boards[player],
        )
    return ratings


def _list_pairs(tally: Tally, nodes: dict[int, int]) -> list[_Pair]:
    games = tally.boards * len(tally.players)
    return [
        _Pair(nodes[first], nodes[second], games, half_wins / 2)
        for (first, second), half_wins in zip(
            combinations(tally.players, 2), tally.wins, strict=True
        )
    ]


def _maximise_posterior(pairs: list[_Pair], size: int) -> Vector:
    """Run Newton's method with step halving."""
    strengths = [0.0] * size
    while True:
        gradient = [PRIOR_PRECISION * (strengths[-1] - strength) for strength in strengths]
        gradient[-1] = -sum(gradient)
        for pair in pairs:
            residual = pair.wins - pair.games * pair.win_chance(strengths)
            gradient[pair.first] += residual
            gradient[pair.second] -= residual
        step = _Cholesky(_build_hessian(pairs, strengths), size).solve(gradient)
        log_posterior = _log_posterior(pairs, strengths)
        while True:
            moved = [strength + change for strength, change in zip(strengths, step, strict=True)]
            if max(map(abs, step)) <= STEP_TOLERANCE:
                return moved
            if _log_posterior(pairs, moved) > log_posterior:
                break
            step = [change / 2 for change in step]
        strengths = moved


def _log_posterior(pairs: list[_Pair], strengths: Vector) -> float:
    total = -PRIOR_PRECISION / 2 * sum((each - strengths[-1]) ** 2 for each in strengths)
    for pair in pairs:
        log_odds = strengths[pair.first] - strengths[pair.second]
        log_chance = min(log_odds, 0) - log1p(exp(-abs(log_odds)))
        total += pair.games * log_chance - (pair.games - pair.wins) * log_odds
    return total


def _build_hessian(pairs: list[_Pair], strengths: Vector) -> Graph:
    graph = _build_prior(len(strengths))
    for pair in pairs:
        if pair.first != pair.second:
            chance = pair.win_chance(strengths)
            graph.append((pair.first, pair.second, pair.games * chance * (1 - chance)))
    return graph


def _build_prior(size: int) -> Graph:
    return [(node, size - 1, PRIOR_PRECISION) for node in range(size - 1)]


def _estimate_gradient_covariance(
    tallies: list[Tally], nodes: dict[int, int], strengths: Vector
) -> Graph:
    sides, size = len(tallies[0].players), len(strengths)
    positions = list(combinations(range(sides), 2))
    observed: Graph = []
    modelled: Graph = []
    lopsided_weights = []
    for tally in tallies:
        pairs = _list_pairs(tally, nodes)
        scores, expected = [0.0] * sides, [0.0] * sides
        for (a, b), pair in zip(positions, pairs, strict=True):
            scores[a] += pair.wins
            scores[b] += pair.games - pair.wins
            expected[a] += sides * pair.win_chance(strengths)
            expected[b] += sides * (1 - pair.win_chance(strengths))
        for (a, b), pair, product in zip(positions, pairs, tally.products, strict=True):
            if pair.first != pair.second:
                evenness = 4 * pair.win_chance(strengths) * (1 - pair.win_chance(strengths))
                lopsided_weights.append(lopsided := (1 - evenness) ** LOPSIDED_EXPONENT)
                variance = scores[a] * expected[b] + scores[b] * expected[a]
                variance -= tally.boards * expected[a] * expected[b] + product / 4
                observed.append((pair.first, pair.second, (1 - lopsided) * variance))
                modelled.append((pair.first, pair.second, pair.games * evenness * (sides + 1) / 12))

    game_variance = (sides**2 - 1) / 12
    fractions = []
    for seen, model in zip(_sum_by_node(observed, size), _sum_by_node(modelled, size), strict=True):
        observed_games = max(seen, 0) / game_variance
        pseudo_variance = PSEUDO_GAMES * game_variance / (1 + observed_games / PSEUDO_HALVED_AT)
        fractions.append(pseudo_variance / max(model, pseudo_variance))
    return _build_prior(size) + [
        (a, b, seen + max(lopsided, fractions[a], fractions[b]) * model)
        for (a, b, seen), (_, _, model), lopsided in zip(
            observed, modelled, lopsided_weights, strict=True
        )
    ]


def _sum_by_node(graph: Graph, size: int) -> Vector:
    totals = [0.0] * size
    for a, b, weight in graph:
        totals[a] += weight
        totals[b] += weight
    return totals


def _dot(first: Sequence[float], second: Sequence[float]) -> float:
    """Multiply two vectors, as far as the shorter one goes."""
    total: float = sum(map(mul, first, second))
    return total


class _Cholesky:
    """The Cholesky factorisation of a graph's Laplacian, with node 0 fixed at zero."""

    def __init__(self, graph: Graph, size: int) -> None:
        lower = [[0.0] * node + [total] for node, total in enumerate(_sum_by_node(graph, size))]
        for a, b, weight in graph:
            lower[max(a, b)][min(a, b)] -= weight
        self._rows: list[Vector] = []
        for _, *entries, diagonal in lower[1:]:
            row = self._substitute(self._rows, entries)
            self._rows.append([*row, sqrt(diagonal - _dot(row, row))])
        # The transpose, with its rows and columns reversed, is lower triangular too.
        self._reversed_columns = [
            [row[column] for row in reversed(self._rows[column:])]
            for column in reversed(range(size - 1))
        ]

    def solve(self, target: Vector) -> Vector:
        halfway = self._substitute(self._rows, target[1:])
        return [0.0, *reversed(self._substitute(self._reversed_columns, halfway[::-1]))]

    @staticmethod
    def _substitute(rows: list[Vector], target: Vector) -> Vector:
        """Solve a lower triangular system by forward substitution."""
        solution: Vector = []
        for row, value in zip(rows, target, strict=True):
            solution.append((value - _dot(row, solution)) / row[-1])
        return solution
