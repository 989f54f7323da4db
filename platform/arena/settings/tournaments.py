"""Limits on the tournaments that an organiser may create."""

from arena.settings.environment import env

# The most boards in a tournament's match.
SPAR_TOURNAMENT_BOARDS = env.int("SPAR_TOURNAMENT_BOARDS", default=100)
# The slowest clock: milliseconds for a decision, and in the bank for a game.
SPAR_TOURNAMENT_MOVE_MS = env.int("SPAR_TOURNAMENT_MOVE_MS", default=1000)
SPAR_TOURNAMENT_BANK_MS = env.int("SPAR_TOURNAMENT_BANK_MS", default=60_000)
# The most games in one tournament. The default fits a round robin of 200 with 10 boards a match.
SPAR_TOURNAMENT_GAMES = env.int("SPAR_TOURNAMENT_GAMES", default=400_000)
# How many tournaments one user may create in a day. With 0, only staff create them.
SPAR_TOURNAMENTS_PER_DAY = env.int("SPAR_TOURNAMENTS_PER_DAY", default=20)
# How many of one user's tournaments may be unfinished at once.
SPAR_TOURNAMENTS_UNFINISHED = env.int("SPAR_TOURNAMENTS_UNFINISHED", default=20)
# The most boards that a version plays against each opponent as practice for a gauntlet. 0 is none.
SPAR_PRACTICE_BOARDS = env.int("SPAR_PRACTICE_BOARDS", default=20)
