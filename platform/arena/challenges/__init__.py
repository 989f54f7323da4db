"""Challenges: unrated duels that find out whether one version is stronger than another."""
