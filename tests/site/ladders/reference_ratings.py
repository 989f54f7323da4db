"""A second, simple way to compute a ladder's ratings, to compare with the published ones."""

from itertools import groupby
from operator import attrgetter

from arena.ladders.ratings import match_results, refit
from ranking.points_tally import BoardPoints, GamePoints, PointsTally
from ranking.tally import Tally, merge_tallies


def recompute_ratings(ladder):
    """Return each player's Elo and points, from the stored games without the running totals."""
    results = list(match_results.iter_counted_matches(ladder))
    ratings = refit.compute_ratings(ladder, merge_tallies(map(tally_match, results)))
    points = refit.compute_ladder_points(ladder, merge_tallies(map(tally_points, results)))
    return {pk: (rating, points.get(pk)) for pk, rating in ratings.items()}


def tally_points(result):
    boards = (
        BoardPoints.from_games(
            [
                GamePoints(game.summary.deal_points, list(dict(game.summary.faults)))
                for game in tables
            ]
        )
        for _, tables in groupby(result.games, attrgetter("board"))
    )
    return PointsTally.from_boards([side.player_id for side in result.sides], boards)


def tally_match(result):
    boards = groupby(result.games, attrgetter("board"))
    ranks = ([game.summary.ranks for game in tables] for _, tables in boards)
    return Tally.from_boards([side.player_id for side in result.sides], ranks)
