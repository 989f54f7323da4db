"""How matches are queued, played and kept."""

from arena.settings.environment import env, require

# A worker that is silent for this long loses its job to another.
SPAR_LEASE_SECONDS = env.float("SPAR_LEASE_SECONDS", default=30)
require(1 <= SPAR_LEASE_SECONDS <= 86_400, "SPAR_LEASE_SECONDS must be from 1 to 86400.")
# A job is a range of boards that takes about this long to play.
SPAR_JOB_SECONDS = env.float("SPAR_JOB_SECONDS", default=6)
# A job that has failed this often is not tried again until someone retries it.
SPAR_JOB_FAILURES = env.int("SPAR_JOB_FAILURES", default=5)

# Days after which files are removed, or 0 to keep them. Results are always kept.
SPAR_KEEP_LOGS_DAYS = env.int("SPAR_KEEP_LOGS_DAYS", default=30)
SPAR_KEEP_REPLAYS_DAYS = env.int("SPAR_KEEP_REPLAYS_DAYS", default=90)
require(
    max(SPAR_KEEP_LOGS_DAYS, SPAR_KEEP_REPLAYS_DAYS) <= 100_000,
    "SPAR_KEEP_LOGS_DAYS and SPAR_KEEP_REPLAYS_DAYS must be at most 100000. "
    "Use 0 to keep the files for ever.",
)
