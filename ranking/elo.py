"""Ratings from tallies: a Bradley-Terry fit with intervals that take the board as the unit.

A game with more than two sides counts as a comparison of each pair of them. Comparisons on one
board are far from independent, so the variance is a sandwich estimate: the fit's sensitivity to
each result, around the spread that boards were really seen to have.
"""

from collections.abc import Collection, Iterable
from itertools import chain, combinations

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from ranking.algebra import Floats, Graph, Indices, solve, standard_errors
from ranking.rating import PRIOR_SD, Rating
from ranking.scale import ANCHOR_ELO, ELO_PER_LOGIT, Z95
from ranking.tally import Tally

# Each player's variance also holds this many independent, even games. Twins split every board,
# and would otherwise be known exactly after one. They fade as real boards show a spread.
PSEUDO_GAMES, PSEUDO_HALVED_AT = 14, 32

_PRIOR_WEIGHT = (ELO_PER_LOGIT / PRIOR_SD) ** 2


def fit(
    tallies: Iterable[Tally], anchor: int, intervals_for: Collection[int] | None = None
) -> dict[int, Rating]:
    """The rating of everyone who has played, and of the anchor.

    Intervals are most of the work. Players left out of `intervals_for` get none.
    """
    played = [tally for tally in tallies if tally.boards]
    if not played:
        return {anchor: Rating(ANCHOR_ELO, 0.0, 0.0, 0)}
    pairs = _Pairs(played, anchor)
    strengths = _most_likely(pairs)
    wanted = np.flatnonzero(
        [intervals_for is None or player in intervals_for for player in pairs.players[1:]]
    )
    curvature, spread = pairs.curvature(strengths), pairs.spread(strengths)
    margins = Z95 * ELO_PER_LOGIT * standard_errors(curvature, spread, wanted)
    margin_of = {0: 0.0} | dict(zip((wanted + 1).tolist(), margins.tolist(), strict=True))
    own_errors = np.r_[0.0, np.sqrt(spread.diagonal().clip(0)) / curvature.diagonal()]
    return {
        player: Rating(
            elo=ANCHOR_ELO + ELO_PER_LOGIT * float(strengths[node]),
            margin=margin_of.get(node),
            doubt=ELO_PER_LOGIT * float(own_errors[node]),
            boards=int(pairs.boards_of[node]),
        )
        for node, player in enumerate(pairs.players)
    }


class _Pairs:
    """The tallies as a graph, with an edge for each pair of places in each line-up.

    Node 0 is the anchor, whose strength is 0. The last node is the centre of the prior, which is
    fitted too: a prior centred on the anchor would drag a large pool towards it.
    """

    def __init__(self, tallies: list[Tally], anchor: int) -> None:
        self.sides = len(tallies[0].players)
        self.places = np.array(list(combinations(range(self.sides), 2))).T
        flat = ((*each.players, each.boards, *each.wins, *each.products) for each in tallies)
        table = np.fromiter(chain.from_iterable(flat), np.int64).reshape(len(tallies), -1)
        # Sorted, so that the order of the results cannot show even in the rounding.
        table = table[np.lexsort(table[:, : self.sides].T)]
        lineups, boards, wins, products = np.hsplit(
            table, np.cumsum([self.sides, 1, self.places.shape[1]])
        )

        others = np.setdiff1d(lineups, [anchor])
        self.players: list[int] = [anchor, *others.tolist()]
        self.centre = len(self.players)
        nodes = np.where(lineups == anchor, 0, np.searchsorted(others, lineups) + 1)

        self.first, self.second = nodes[:, self.places[0]], nodes[:, self.places[1]]
        self.boards: Floats = boards.astype(float)
        self.games: Floats = self.boards * self.sides
        self.wins: Floats = wins / 2
        self.products: Floats = products / 4

        once = np.diff(nodes, prepend=-1) != 0
        self.boards_of = np.bincount(nodes.ravel(), (once * self.boards).ravel(), self.centre)
        self._graph = Graph(
            np.append(self.first, np.arange(self.centre)),
            np.append(self.second, np.full(self.centre, self.centre)),
        )

    def gaps(self, strengths: Floats) -> Floats:
        return strengths[self.first] - strengths[self.second]

    def log_posterior(self, strengths: Floats) -> float:
        gaps = self.gaps(strengths)
        results = self.games * log_expit(gaps) - (self.games - self.wins) * gaps
        return float(results.sum() - _PRIOR_WEIGHT / 2 * ((strengths - strengths[-1]) ** 2).sum())

    def slope(self, strengths: Floats) -> Floats:
        surprise = self.wins - self.games * expit(self.gaps(strengths))
        pull = _PRIOR_WEIGHT * (strengths[-1] - strengths[:-1])
        slope = self._total(self.first, surprise) - self._total(self.second, surprise) + pull
        return np.append(slope[1:], -pull.sum())

    def curvature(self, strengths: Floats) -> sparse.csr_array:
        chance = expit(self.gaps(strengths))
        return self._laplacian(self.games * chance * (1 - chance))

    def spread(self, strengths: Floats) -> sparse.csr_array:
        """The covariance of the slope, from how the boards' scores fell around the fitted ones."""
        chance = expit(self.gaps(strengths))
        scored = self._by_place(self.wins, self.games)
        expected = self._by_place(chance * self.sides, self.sides)
        first, second = self.places
        # A board's scores have a fixed sum, so their covariances also give their variances.
        seen = (
            scored[:, first] * expected[:, second]
            + scored[:, second] * expected[:, first]
            - self.boards * expected[:, first] * expected[:, second]
            - self.products
        )
        evenness = 4 * chance * (1 - chance)
        modelled = self.games * evenness / 4 * (self.first != self.second)
        # Upsets in a lopsided pairing are too rare to measure, so there the model has to do.
        lopsided = (1 - evenness) ** 8
        measured = (1 - lopsided) * seen * (self.first != self.second)
        # Even in independent games, a place's comparisons share the luck of its own result.
        modelled *= (self.sides + 1) / 3
        padding = np.maximum(lopsided, self._pseudo_share(measured, modelled))
        return self._laplacian(measured + padding * modelled)

    def _pseudo_share(self, measured: Floats, modelled: Floats) -> Floats:
        """The part of each edge's modelled variance that gives both ends their pseudo-games."""
        shown, possible = (
            self._total(self.first, variance) + self._total(self.second, variance)
            for variance in (measured, modelled)
        )
        game = (self.sides**2 - 1) / 12
        pseudo = PSEUDO_GAMES * game / (1 + shown.clip(0) / game / PSEUDO_HALVED_AT)
        share = pseudo / np.maximum(possible, pseudo)
        shares: Floats = np.maximum(share[self.first], share[self.second])
        return shares

    def _by_place(self, wins: Floats, games: Floats | int) -> Floats:
        place = np.eye(self.sides)
        scores: Floats = wins @ place[self.places[0]] + (games - wins) @ place[self.places[1]]
        return scores

    def _total(self, nodes: Indices, values: Floats) -> Floats:
        return np.bincount(nodes.ravel(), values.ravel(), self.centre).astype(float)

    def _laplacian(self, weights: Floats) -> sparse.csr_array:
        return self._graph.laplacian(np.append(weights, np.full(self.centre, _PRIOR_WEIGHT)))


def _most_likely(pairs: _Pairs) -> Floats:
    """Newton's method. The posterior is concave, so halving a step that overshoots is enough."""
    strengths = np.zeros(pairs.centre + 1)
    height = pairs.log_posterior(strengths)
    while True:
        step = np.append(0.0, solve(pairs.curvature(strengths), pairs.slope(strengths)))
        while np.abs(step).max() > 1e-4:
            if (reached := pairs.log_posterior(strengths + step)) > height:
                break
            step /= 2
        else:
            return np.asarray(strengths + step, dtype=np.float64)
        strengths, height = strengths + step, reached
