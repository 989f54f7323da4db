"""Turns finished matches into ratings, and reads the ratings and results back."""
