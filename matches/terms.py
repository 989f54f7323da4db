"""The name of `matches.settings` in release 0.1, kept for programs that use it."""

from matches.settings import MatchSettings, Player, RunnableBot, Terms

__all__ = ["MatchSettings", "Player", "RunnableBot", "Terms"]
