"""Elo ratings from results: a Bradley-Terry model, fitted by Newton's method.

The ratings are the maximum of the posterior under a normal prior. A game with more than two sides
counts as one comparison for each pair of sides. The comparisons on one board are correlated,
because they share their cards. So the intervals use the cluster-robust (sandwich) estimate of
variance, with each board as a cluster.
"""

from collections.abc import Collection, Iterable
from itertools import chain, combinations

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from ranking.algebra import Floats, Graph, Indices, compute_sandwich_errors, solve
from ranking.elo_constants import (
    LOPSIDED_EXPONENT,
    PRIOR_PRECISION,
    PSEUDO_GAMES,
    PSEUDO_HALVED_AT,
    STEP_TOLERANCE,
)
from ranking.rating import Rating
from ranking.scale import ANCHOR_ELO, ELO_PER_LOGIT, Z95
from ranking.tally import Tally


def fit(
    tallies: Iterable[Tally], anchor: int, intervals_for: Collection[int] | None = None
) -> dict[int, Rating]:
    """Rate the anchor and every player that has played.

    Intervals take most of the time. If `intervals_for` is given, only those players get one.
    """
    played = [tally for tally in tallies if tally.boards]
    if not played:
        return {anchor: Rating(ANCHOR_ELO, 0.0, 0.0, 0)}
    model = _BradleyTerryModel(played, anchor)
    strengths = _maximise_posterior(model)
    hessian, covariance = model.hessian(strengths), model.gradient_covariance(strengths)
    # The matrices have no row for the anchor, so row r belongs to node r + 1.
    rows = np.flatnonzero(
        [intervals_for is None or player in intervals_for for player in model.players[1:]]
    )
    margins = Z95 * ELO_PER_LOGIT * compute_sandwich_errors(hessian, covariance, rows)
    margin_by_node = {0: 0.0} | dict(zip((rows + 1).tolist(), margins.tolist(), strict=True))
    conditional_errors = np.r_[0.0, np.sqrt(covariance.diagonal().clip(0)) / hessian.diagonal()]
    return {
        player: Rating(
            elo=ANCHOR_ELO + ELO_PER_LOGIT * float(strengths[node]),
            margin=margin_by_node.get(node),
            doubt=ELO_PER_LOGIT * float(conditional_errors[node]),
            boards=int(model.boards_by_node[node]),
        )
        for node, player in enumerate(model.players)
    }


class _BradleyTerryModel:
    """The results as a graph, with an edge for each pair of positions in each line-up.

    A strength is a rating in logits, relative to the anchor, which is node 0. The last node is the
    mean of the prior. It is fitted too, because a prior that was centred on the anchor would bias
    a large pool of players towards the anchor.
    """

    def __init__(self, tallies: list[Tally], anchor: int) -> None:
        self.sides = len(tallies[0].players)
        self.position_pairs = np.array(list(combinations(range(self.sides), 2))).T
        numbers = ((*each.players, each.boards, *each.wins, *each.products) for each in tallies)
        rows = np.fromiter(chain.from_iterable(numbers), np.int64).reshape(len(tallies), -1)
        # Sorting makes even the rounding errors independent of the order of the results.
        rows = rows[np.lexsort(rows[:, : self.sides].T)]
        lineups, boards, half_wins, products = np.hsplit(
            rows, np.cumsum([self.sides, 1, self.position_pairs.shape[1]])
        )

        others = np.setdiff1d(lineups, [anchor])
        self.players: list[int] = [anchor, *others.tolist()]
        self.prior_node = len(self.players)
        nodes = np.where(lineups == anchor, 0, np.searchsorted(others, lineups) + 1)

        # The two ends of each edge. Like the counts below, they have a row for each line-up.
        self.first = nodes[:, self.position_pairs[0]]
        self.second = nodes[:, self.position_pairs[1]]
        self.boards: Floats = boards.astype(float)
        self.games: Floats = self.boards * self.sides
        # A tally counts in half-wins, and the model in wins.
        self.wins: Floats = half_wins / 2
        self.products: Floats = products / 4

        # A player that fills several positions of a line-up has still played each board only once.
        is_first_position = np.diff(nodes, prepend=-1) != 0
        self.boards_by_node = self._sum_by_node(nodes, is_first_position * self.boards)
        self._graph = Graph(
            np.append(self.first, np.arange(self.prior_node)),
            np.append(self.second, np.full(self.prior_node, self.prior_node)),
        )

    def log_posterior(self, strengths: Floats) -> float:
        """Return the log of the posterior density, up to a constant."""
        log_odds = self._log_odds(strengths)
        log_likelihoods = self.games * log_expit(log_odds) - (self.games - self.wins) * log_odds
        log_prior = -PRIOR_PRECISION / 2 * ((strengths - strengths[-1]) ** 2).sum()
        return float(log_likelihoods.sum() + log_prior)

    def gradient(self, strengths: Floats) -> Floats:
        """Return the gradient of the log posterior, for every node but the anchor."""
        residuals = self.wins - self.games * expit(self._log_odds(strengths))
        prior_gradient = PRIOR_PRECISION * (strengths[-1] - strengths[:-1])
        gradient = (
            self._sum_by_node(self.first, residuals)
            - self._sum_by_node(self.second, residuals)
            + prior_gradient
        )
        return np.append(gradient[1:], -prior_gradient.sum())

    def hessian(self, strengths: Floats) -> sparse.csr_array:
        """Return the Hessian of the negative log posterior, which is positive definite."""
        probability = expit(self._log_odds(strengths))
        return self._build_laplacian(self.games * probability * (1 - probability))

    def gradient_covariance(self, strengths: Floats) -> sparse.csr_array:
        """Estimate the covariance of the gradient from each board's residuals."""
        probability = expit(self._log_odds(strengths))
        total_scores = self._sum_by_position(self.wins, self.games)
        expected_scores = self._sum_by_position(probability * self.sides, self.sides)
        first, second = self.position_pairs
        # This is minus the sum, over boards, of the product of two positions' residuals. A board's
        # scores have a fixed sum, so these covariances also determine the variances.
        observed = (
            total_scores[:, first] * expected_scores[:, second]
            + total_scores[:, second] * expected_scores[:, first]
            - self.boards * expected_scores[:, first] * expected_scores[:, second]
            - self.products
        )
        is_between_players = self.first != self.second
        evenness = 4 * probability * (1 - probability)
        modelled = self.games * evenness / 4 * is_between_players
        # Even in independent games, a side's comparisons with the others all depend on its own
        # result. Among equal players, that raises the binomial variance by this factor.
        modelled *= (self.sides + 1) / 3
        lopsided_weight = (1 - evenness) ** LOPSIDED_EXPONENT
        observed = (1 - lopsided_weight) * observed * is_between_players
        model_weight = np.maximum(lopsided_weight, self._weigh_pseudo_games(observed, modelled))
        return self._build_laplacian(observed + model_weight * modelled)

    def _weigh_pseudo_games(self, observed: Floats, modelled: Floats) -> Floats:
        """Return the fraction of each edge's modelled variance that adds its ends' pseudo-games."""
        observed_by_node, modelled_by_node = (
            self._sum_by_node(self.first, variance) + self._sum_by_node(self.second, variance)
            for variance in (observed, modelled)
        )
        # The variance of a side's rank in one even game: a discrete uniform distribution.
        game_variance = (self.sides**2 - 1) / 12
        observed_games = observed_by_node.clip(0) / game_variance
        pseudo_variance = PSEUDO_GAMES * game_variance / (1 + observed_games / PSEUDO_HALVED_AT)
        fraction_by_node = pseudo_variance / np.maximum(modelled_by_node, pseudo_variance)
        weights: Floats = np.maximum(fraction_by_node[self.first], fraction_by_node[self.second])
        return weights

    def _log_odds(self, strengths: Floats) -> Floats:
        return strengths[self.first] - strengths[self.second]

    def _sum_by_position(self, wins: Floats, games: Floats | int) -> Floats:
        """Turn the wins of each pair's first position into a total for each position."""
        first, second = np.eye(self.sides)[self.position_pairs]
        scores: Floats = wins @ first + (games - wins) @ second
        return scores

    def _sum_by_node(self, nodes: Indices, values: Floats) -> Floats:
        return np.bincount(nodes.ravel(), values.ravel(), self.prior_node).astype(float)

    def _build_laplacian(self, weights: Floats) -> sparse.csr_array:
        prior_weights = np.full(self.prior_node, PRIOR_PRECISION)
        return self._graph.laplacian(np.append(weights, prior_weights))


def _maximise_posterior(model: _BradleyTerryModel) -> Floats:
    """Run Newton's method with step halving, which converges since the log posterior is concave."""
    strengths = np.zeros(model.prior_node + 1)
    log_posterior = model.log_posterior(strengths)
    while True:
        step = np.append(0.0, solve(model.hessian(strengths), model.gradient(strengths)))
        while np.abs(step).max() > STEP_TOLERANCE:
            if (next_log_posterior := model.log_posterior(strengths + step)) > log_posterior:
                break
            step /= 2
        else:
            return np.asarray(strengths + step, dtype=np.float64)
        strengths, log_posterior = strengths + step, next_log_posterior
