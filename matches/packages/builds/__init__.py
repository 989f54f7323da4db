"""Builds a bot's source in a sandbox."""
