"""The home page, the rules of Spades and the guides."""
