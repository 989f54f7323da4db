"""The settings of a match, and the bots that play it."""

from dataclasses import dataclass, field

from matches.clock import Clock
from sandbox import Limits, Program
from spades import Rules


@dataclass(frozen=True)
class MatchSettings:
    rules: Rules
    clock: Clock
    seed: str
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class RunnableBot:
    """A bot that is ready to run. `version` is its number on the site."""

    name: str
    program: Program
    version: int | None = None


# Names from release 0.1, kept for programs that use them.
Terms = MatchSettings
Player = RunnableBot
