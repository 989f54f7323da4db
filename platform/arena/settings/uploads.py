"""Limits on what one user may upload, which staff do not have, and on what a bot may use."""

from arena.settings.environment import env, require

# Uploads, and retries of a failed version, in an hour.
SPAR_UPLOADS_PER_HOUR = env.int("SPAR_UPLOADS_PER_HOUR", default=60)
# MiB that the zipped source code and builds of a user's versions may take in storage.
SPAR_STORED_MB_PER_USER = env.int("SPAR_STORED_MB_PER_USER", default=2048)
# Bots that a user may own at once, not counting retired ones.
SPAR_BOTS_PER_USER = env.int("SPAR_BOTS_PER_USER", default=20)

# The highest limits that a ladder or tournament may set for its bots. They also bind staff.
SPAR_MAX_MEMORY_MB = env.int("SPAR_MAX_MEMORY_MB", default=2048)
require(512 <= SPAR_MAX_MEMORY_MB <= 65_536, "SPAR_MAX_MEMORY_MB must be from 512 to 65536.")
SPAR_MAX_START_SECONDS = env.int("SPAR_MAX_START_SECONDS", default=60)
require(10 <= SPAR_MAX_START_SECONDS <= 600, "SPAR_MAX_START_SECONDS must be from 10 to 600.")
SPAR_MAX_UPLOAD_MB = env.int("SPAR_MAX_UPLOAD_MB", default=200)
require(64 <= SPAR_MAX_UPLOAD_MB <= 256, "SPAR_MAX_UPLOAD_MB must be from 64 to 256.")
