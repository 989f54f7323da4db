"""The constants of the Elo model, which `elo` and `plain_elo` share."""

from ranking.rating import PRIOR_SD
from ranking.scale import ELO_PER_LOGIT

# Identical bots split every board, so their observed variance is zero after any number of boards.
# To keep their intervals from being too narrow, the variance of this many independent, even games
# is added for each player.
PSEUDO_GAMES = 14
# The pseudo-games are halved once a player's observed variance equals that of this many games.
# Both numbers were tuned in simulations, so that 95% intervals cover the true rating that often.
PSEUDO_HALVED_AT = 32

# Upsets in a lopsided pairing are too rare to measure, so the model's variance replaces the
# observed one, with a weight of (2p - 1) ** 16 for a win probability p. The exponent makes that
# weight 3% at p = 0.9 and 72% at p = 0.99.
LOPSIDED_EXPONENT = 8
# The inverse of the prior's variance, in logits.
PRIOR_PRECISION = (ELO_PER_LOGIT / PRIOR_SD) ** 2
# Newton's method stops when no strength moves by more than this many logits (0.02 Elo).
STEP_TOLERANCE = 1e-4
