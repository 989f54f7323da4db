"""Limits on ladders and challenges."""

import os

from arena.settings.environment import env

# A rating fit gains little from more threads, and they would busy-wait on cores that run bots.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Whether start-up adds house:expert, and its new versions after an upgrade.
SPAR_INSTALL_EXPERT = env.bool("SPAR_INSTALL_EXPERT", default=True)
# The share of the workers' time that ladders may spend on house:search and house:expert together.
# With 0 they do not play.
SPAR_SEARCH_SHARE = env.float("SPAR_SEARCH_SHARE", default=0.1)
# How often one user may enter a bot on a ladder, per hour. Each entry may cost a check.
SPAR_ENTRIES_PER_HOUR = env.int("SPAR_ENTRIES_PER_HOUR", default=60)
# Downloads of a ladder's results or replays per hour, for one user or one visitor's IP address.
SPAR_DOWNLOADS_PER_HOUR = env.int("SPAR_DOWNLOADS_PER_HOUR", default=60)

# How many challenges one user may start per hour.
SPAR_CHALLENGES_PER_HOUR = env.int("SPAR_CHALLENGES_PER_HOUR", default=10)
# A challenge ends undecided after this many boards, or this many seconds of the workers' time.
SPAR_CHALLENGE_BOARDS = env.int("SPAR_CHALLENGE_BOARDS", default=1000)
SPAR_CHALLENGE_SECONDS = env.float("SPAR_CHALLENGE_SECONDS", default=600)
