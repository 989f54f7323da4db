"""A second, simple way to compute a ladder's ratings, to compare with the published ones."""

from itertools import groupby
from operator import attrgetter

from arena.ladders.ratings import match_results, refit
from ranking.tally import Tally, merge_tallies


def recompute_ratings(ladder):
    """Return each player's rating, computed from the stored games without the running totals."""
    tallies = map(tally_match, match_results.iter_counted_matches(ladder))
    return refit.compute_ratings(ladder, merge_tallies(tallies))


def tally_match(result):
    boards = groupby(result.games, attrgetter("board"))
    ranks = ([game.summary.ranks for game in tables] for _, tables in boards)
    return Tally.from_boards([side.player_id for side in result.sides], ranks)
