"""Ladders: which bots are entered, who plays next, and the ratings that result."""
