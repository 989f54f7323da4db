"""What is known of one player's strength."""

from collections.abc import Mapping
from typing import NamedTuple

from ranking.scale import ANCHOR_ELO, Z95

# How far, in Elo, a player is expected to be from the pool's centre before it has played. This is
# what keeps an unbeaten or winless player's rating finite.
PRIOR_SD = 1000.0
# A rating on fewer boards than this is provisional.
MIN_ESTABLISHED_BOARDS = 30


class Rating(NamedTuple):
    elo: float
    # Half the width of the 95% interval, against the anchor. None where it was not asked for.
    margin: float | None
    # The standard error against its own opponents alone: the part that its own boards can shrink.
    doubt: float
    boards: int

    @property
    def low(self) -> float | None:
        return None if self.margin is None else round(self.elo - self.margin, 1)

    @property
    def high(self) -> float | None:
        return None if self.margin is None else round(self.elo + self.margin, 1)

    def rounded(self) -> "Rating":
        """As it is published. Most of a large ladder then stays the same from fit to fit."""
        margin = None if self.margin is None else round(self.margin, 1)
        return Rating(round(self.elo, 1), margin, round(self.doubt, 1), self.boards)


UNPLAYED_RATING = Rating(ANCHOR_ELO, Z95 * PRIOR_SD, PRIOR_SD, 0).rounded()


def rank_players(ratings: Mapping[int, Rating], anchor: int) -> list[int]:
    """The players, best first: established ratings, then provisional ones, then the unplayed.

    The anchor's rating is exact, but it is no reason to put it above better bots. So it is listed
    with the first of these groups that has another member.
    """
    groups = {
        player: 0 if rating.boards >= MIN_ESTABLISHED_BOARDS else 1 if rating.boards else 2
        for player, rating in ratings.items()
        if player != anchor
    }
    groups[anchor] = min([*groups.values(), 1])
    return sorted(ratings, key=lambda player: (groups[player], -ratings[player].elo, player))
