"""Game reviews."""

from arena.settings.environment import env, require

# Reviews that one person may ask for in an hour. 0 turns new reviews off.
SPAR_REVIEWS_PER_HOUR = env.int("SPAR_REVIEWS_PER_HOUR", default=30)
# The same for all the people at one IP address who are not signed in. With 0 they must sign in.
# A class of 200 may share one address.
SPAR_GUEST_REVIEWS_PER_HOUR = env.int("SPAR_GUEST_REVIEWS_PER_HOUR", default=600)
# Scales the number of deals that a review samples, and so its time.
SPAR_REVIEW_EFFORT = env.float("SPAR_REVIEW_EFFORT", default=1)
require(0.01 <= SPAR_REVIEW_EFFORT <= 4, "SPAR_REVIEW_EFFORT must be from 0.01 to 4.")
