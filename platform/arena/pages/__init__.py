"""The home page, a bot's page, the rules of Spades and the guides."""
