from arena.ladders import fitting, results, tallying
from ranking.tally import merged


def fresh_ratings(ladder):
    """Each player's rating from the stored games, with no use of the running totals."""
    tallies = (
        tallying.tally_of([side.player for side in result.sides], result.games)
        for result in results.of(ladder)
    )
    return fitting.ratings_from(ladder, merged(tallies))
