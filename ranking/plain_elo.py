"""The fit of `ranking.elo` with the standard library only, for `spar ratings` without SciPy.

NumPy and SciPy would more than triple the size of the author's tools. This module gives the same
ratings, but its time grows with the cube of the number of players. The model is explained there.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from math import exp, log1p, sqrt
from typing import NamedTuple

from ranking.elo_constants import (
    LOPSIDED_EXPONENT,
    PRIOR_PRECISION,
    PSEUDO_GAMES,
    PSEUDO_HALVED_AT,
    STEP_TOLERANCE,
)
from ranking.plain_algebra import Edges, Laplacian, Vector, sum_by_node
from ranking.rating import Rating
from ranking.scale import ANCHOR_ELO, ELO_PER_LOGIT, Z95, win_chance
from ranking.tally import Tally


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
    errors = Laplacian(hessian, size).compute_sandwich_errors(covariance, range(len(players)))
    curvatures, variances = sum_by_node(hessian, size), sum_by_node(covariance, size)
    boards: Counter[int] = Counter()
    for tally in played:
        boards.update(dict.fromkeys(tally.players, tally.boards))

    ratings = {anchor: Rating(ANCHOR_ELO, 0.0, 0.0, boards[anchor])}
    for node, player in enumerate(players[1:], 1):
        ratings[player] = Rating(
            elo=ANCHOR_ELO + ELO_PER_LOGIT * strengths[node],
            margin=Z95 * ELO_PER_LOGIT * errors[node],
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
        step = Laplacian(_build_hessian(pairs, strengths), size).solve(gradient)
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


def _build_hessian(pairs: list[_Pair], strengths: Vector) -> Edges:
    graph = _build_prior(len(strengths))
    for pair in pairs:
        if pair.first != pair.second:
            chance = pair.win_chance(strengths)
            graph.append((pair.first, pair.second, pair.games * chance * (1 - chance)))
    return graph


def _build_prior(size: int) -> Edges:
    return [(node, size - 1, PRIOR_PRECISION) for node in range(size - 1)]


def _estimate_gradient_covariance(
    tallies: list[Tally], nodes: dict[int, int], strengths: Vector
) -> Edges:
    sides, size = len(tallies[0].players), len(strengths)
    positions = list(combinations(range(sides), 2))
    observed: Edges = []
    modelled: Edges = []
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
    for seen, model in zip(sum_by_node(observed, size), sum_by_node(modelled, size), strict=True):
        observed_games = max(seen, 0) / game_variance
        pseudo_variance = PSEUDO_GAMES * game_variance / (1 + observed_games / PSEUDO_HALVED_AT)
        fractions.append(pseudo_variance / max(model, pseudo_variance))
    return _build_prior(size) + [
        (a, b, seen + max(lopsided, fractions[a], fractions[b]) * model)
        for (a, b, seen), (_, _, model), lopsided in zip(
            observed, modelled, lopsided_weights, strict=True
        )
    ]
