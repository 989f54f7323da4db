from arena.ladders.ratings import elo_fit, match_results, running_totals
from ranking.tally import merge_tallies


def recompute_ratings(ladder):
    """Each player's rating from the stored games, with no use of the running totals."""
    tallies = (
        running_totals.tally_of([side.player for side in result.sides], result.games)
        for result in match_results.iter_counted_matches(ladder)
    )
    return elo_fit.compute_ratings(ladder, merge_tallies(tallies))
