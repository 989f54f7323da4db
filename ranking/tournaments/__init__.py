"""Tournament formats: pairings, brackets and standings. Nothing here plays a match.

An entrant is identified by its seed, counting from 1. A `Contest` makes the draw, and the caller
plays its fixtures and records their results. A league stage is a round robin or a Swiss system.
"""

from ranking.tournaments.contest import Contest
from ranking.tournaments.fixtures import Decided, Fixture, FixtureResult, extra_boards
from ranking.tournaments.formats import (
    MAX_ENTRANTS,
    MAX_SWISS_ROUNDS,
    Format,
    FormatError,
    FormatKind,
)
from ranking.tournaments.standings import EntrantStanding

__all__ = [
    "MAX_ENTRANTS",
    "MAX_SWISS_ROUNDS",
    "Contest",
    "Decided",
    "EntrantStanding",
    "Fixture",
    "FixtureResult",
    "Format",
    "FormatError",
    "FormatKind",
    "Kind",
    "Result",
    "Standing",
    "extra_boards",
]


# Names from release 0.1, kept for programs that use them.
Result = FixtureResult
Kind = FormatKind
Standing = EntrantStanding
