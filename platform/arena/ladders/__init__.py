"""Ladders: who is entered, who plays next, and the ratings that follow."""
