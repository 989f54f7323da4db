"""One player's rating with its uncertainty, and the order in which players are listed."""

from collections.abc import Mapping
from typing import NamedTuple

from ranking.scale import ANCHOR_ELO, Z95

# The standard deviation, in Elo, of the normal prior on each rating. It is wide enough to have
# almost no effect on most ratings, but keeps those of unbeaten and winless players finite.
PRIOR_SD = 1000.0
# A rating that is based on fewer boards than this is provisional.
MIN_ESTABLISHED_BOARDS = 30

_ESTABLISHED, _PROVISIONAL, _UNPLAYED = range(3)


class Rating(NamedTuple):
    elo: float
    # Half the width of the 95% interval, relative to the anchor. None if it was not computed.
    margin: float | None
    # The standard error if the opponents' ratings are taken as exact. Matchmaking uses it, because
    # it is the part of the uncertainty that more boards by this player can reduce.
    doubt: float
    boards: int

    @property
    def low(self) -> float | None:
        return None if self.margin is None else round(self.elo - self.margin, 1)

    @property
    def high(self) -> float | None:
        return None if self.margin is None else round(self.elo + self.margin, 1)

    def rounded(self) -> "Rating":
        """Round to one decimal, as published, so that most ratings stay equal from fit to fit."""
        margin = None if self.margin is None else round(self.margin, 1)
        return Rating(round(self.elo, 1), margin, round(self.doubt, 1), self.boards)


UNPLAYED_RATING = Rating(ANCHOR_ELO, Z95 * PRIOR_SD, PRIOR_SD, 0).rounded()


def rank_players(ratings: Mapping[int, Rating], anchor: int) -> list[int]:
    """Sort the players, best first: established ratings, then provisional, then those unplayed.

    The anchor's rating is exact, but that is no reason to list it above better bots. So it joins
    the provisional group until another player is established.
    """
    groups = {player: _get_group(rating) for player, rating in ratings.items() if player != anchor}
    groups[anchor] = min([*groups.values(), _PROVISIONAL])
    return sorted(ratings, key=lambda player: (groups[player], -ratings[player].elo, player))


def _get_group(rating: Rating) -> int:
    if rating.boards >= MIN_ESTABLISHED_BOARDS:
        return _ESTABLISHED
    return _PROVISIONAL if rating.boards else _UNPLAYED
