"""The roles of the house bots. Code that treats one of them specially takes its name from here."""

HOUSE_PREFIX = "house:"

# Its rating is fixed, and all others are measured against it. Placement matches are against it.
ANCHOR_BOT = "house:rulebook"
# The strongest of those that need only the standard library, so every arena has it.
SEARCH_BOT = "house:search"
# The strongest. It needs NumPy, so an arena that cannot install packages goes without it.
EXPERT_BOT = "house:expert"
# They need far more processor time than the others, so ladders limit how much they play.
COSTLY_BOTS = (SEARCH_BOT, EXPERT_BOT)
# The earlier name of SEARCH_BOT.
COSTLY_BOT = SEARCH_BOT
# It plays at random. Ladders leave it out of their average statistics, which it would distort.
RANDOM_BOT = "house:random"
# The command line suggests it as a new bot's first opponent.
SUGGESTED_OPPONENT = ANCHOR_BOT
# The challenge form offers it when a bot has no earlier version to play against.
DEFAULT_CHALLENGE_OPPONENT = "house:counter"
