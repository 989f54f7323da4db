"""Live tables, at which people play."""

from arena.settings.environment import env, require

# Whether people may play without an account.
SPAR_TABLE_GUESTS = env.bool("SPAR_TABLE_GUESTS", default=True)
# With friends, a bot stands in for a person who takes longer than this.
SPAR_TABLE_TURN_SECONDS = env.int("SPAR_TABLE_TURN_SECONDS", default=60)
require(1 <= SPAR_TABLE_TURN_SECONDS <= 86_400, "SPAR_TABLE_TURN_SECONDS must be from 1 to 86400.")
# A game without a move for this long is abandoned.
SPAR_TABLE_IDLE_DAYS = env.int("SPAR_TABLE_IDLE_DAYS", default=14)
require(1 <= SPAR_TABLE_IDLE_DAYS <= 100_000, "SPAR_TABLE_IDLE_DAYS must be from 1 to 100000.")

# Unfinished games, and new tables in an hour, for one user or guest.
SPAR_TABLES_PER_PERSON = env.int("SPAR_TABLES_PER_PERSON", default=10)
SPAR_TABLES_PER_HOUR = env.int("SPAR_TABLES_PER_HOUR", default=60)
# New tables in an hour for all the guests at one IP address. A class of 200 may share one.
SPAR_GUEST_TABLES_PER_HOUR = env.int("SPAR_GUEST_TABLES_PER_HOUR", default=600)
# The same for their tries, of which a learner starts several after each game.
SPAR_GUEST_TRIES_PER_HOUR = env.int(
    "SPAR_GUEST_TRIES_PER_HOUR", default=3 * SPAR_GUEST_TABLES_PER_HOUR
)
# How many tables' bots a worker keeps running for each of its cores. Each bot takes memory.
SPAR_TABLES_PER_CORE = env.int("SPAR_TABLES_PER_CORE", default=30)
require(SPAR_TABLES_PER_CORE >= 1, "SPAR_TABLES_PER_CORE must be at least 1.")
