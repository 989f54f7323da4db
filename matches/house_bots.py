"""The roles of the house bots. Code that treats one of them specially takes its name from here."""

HOUSE_PREFIX = "house:"

# Its rating is fixed, and all others are measured against it. Placement matches are against it.
ANCHOR_BOT = "house:rulebook"
# It needs far more processor time than the others, so ladders limit how much it plays.
COSTLY_BOT = "house:search"
# It plays at random. Ladders leave it out of their average statistics, which it would distort.
RANDOM_BOT = "house:random"
# The command line suggests it as a new bot's first opponent.
SUGGESTED_OPPONENT = ANCHOR_BOT
# The challenge form offers it when a bot has no earlier version to play against.
DEFAULT_CHALLENGE_OPPONENT = "house:counter"
