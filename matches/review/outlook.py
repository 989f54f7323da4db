"""Follows the chance of winning through a round, as someone who sees every hand."""

from collections.abc import Sequence

import numpy as np

from bots.house.expert.analyst.chances import Stakes, Values, estimate_chances
from bots.house.expert.analyst.networks import Networks
from bots.house.expert.analyst.views import SeatView
from matches.review.schema import RoundOutlook
from spades import Game, Round
from spades.batch import BatchRounds


def build_outlook(networks: Networks, games: Sequence[Game]) -> RoundOutlook:
    """`games` is the game after 0, 1, 2 and so on of the round's actions."""
    chances = [_estimate_last_chances(networks, games[-1])]
    for game in reversed(games[:-1]):
        position = BatchRounds.from_round(game.round)
        # A forced card changes nothing, and the value network has learnt only from real choices.
        is_forced = not SeatView(position).has_choice[0] and games[-1].round.is_over
        chances.append(chances[-1] if is_forced else _predict_chances(networks, game))
    # With two players, the deal is complete only after the draw.
    dealt = next((game.round for game in games if game.round.decision != "draw"), games[-1].round)
    return RoundOutlook(
        round=dealt.number,
        chances=np.round(chances[::-1], 3).tolist(),
        luck=(np.round(_predict_points(networks, dealt), 1) + 0.0).tolist(),
    )


def _estimate_last_chances(networks: Networks, game: Game) -> Values:
    if outcome := game.outcome():
        return _remove_faulted_sides(game, np.array(outcome.ranks) == 1)
    scores, bags, played = (np.array([row]).T for row in (game.scores, game.bags, len(game.sheet)))
    return _remove_faulted_sides(
        game, estimate_chances(game.rules, scores, bags, played)[:, 0] + 1e-9
    )


def _predict_chances(networks: Networks, game: Game) -> Values:
    position = BatchRounds.from_round(game.round)
    gains = networks.predict_results(position)[1]
    return _remove_faulted_sides(game, Stakes(position).to_chances(gains)[:, 0])


def _predict_points(networks: Networks, round: Round) -> Values:
    return np.asarray(networks.predict_results(BatchRounds.from_round(round))[0, :, 0])


def _remove_faulted_sides(game: Game, weights: Values) -> Values:
    faulted = {game.rules.side_of(seat) for seat in game.forfeited}
    weights = np.where([side in faulted for side in range(len(weights))], 0.0, weights)
    return np.asarray(weights / weights.sum())
