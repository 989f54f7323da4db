"""Tournament formats: who meets whom, and who stands where. Nothing here plays a match.

Entrants are their seeds, from 1. A `Contest` draws fixtures, and is told their results.
"""

from ranking.tournaments.contest import Contest
from ranking.tournaments.fixtures import Decided, Fixture, Result, extra_boards
from ranking.tournaments.formats import MAX_ENTRANTS, MAX_SWISS_ROUNDS, Format, FormatError, Kind
from ranking.tournaments.standings import Standing

__all__ = [
    "MAX_ENTRANTS",
    "MAX_SWISS_ROUNDS",
    "Contest",
    "Decided",
    "Fixture",
    "Format",
    "FormatError",
    "Kind",
    "Result",
    "Standing",
    "extra_boards",
]
