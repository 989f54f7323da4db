"""Limits on what one user may upload. Staff have no such limits."""

from arena.settings.environment import env

# Uploads, and retries of a failed version, in an hour.
SPAR_UPLOADS_PER_HOUR = env.int("SPAR_UPLOADS_PER_HOUR", default=60)
# MiB that the zipped source code and builds of a user's versions may take in storage.
SPAR_STORED_MB_PER_USER = env.int("SPAR_STORED_MB_PER_USER", default=2048)
# Bots that a user may own at once, not counting retired ones.
SPAR_BOTS_PER_USER = env.int("SPAR_BOTS_PER_USER", default=20)
