"""Helpers for the messages of the commands, the viewer and the site."""

from spades.wording import pluralise

__all__ = ["counted", "pluralise"]

# Names from release 0.1, kept for programs that use them.
counted = pluralise
