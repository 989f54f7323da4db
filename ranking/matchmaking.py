"""Who plays next on a ladder: matches go where they remove the most doubt."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from ranking.rating import ENOUGH_BOARDS, Rating
from ranking.scale import Z95, win_chance

# A player rests at this standard error, in Elo, or after this many boards, since one that wins
# or loses everything stays in doubt for ever. It plays longer while its place is unsure.
REST_WHEN_SURE = (20.0, 150)
REST_WHEN_UNSURE = (10.0, 500)
# The share of matches against the anchor, which ties the whole pool to the scale.
ANCHOR_SHARE = 0.1
# After this many matches, an owner waits until every other owner in need has had as many.
MATCHES_PER_TURN = 8
# The key under which the house bots share one owner's part.
HOUSE = 0


@dataclass
class Contender:
    id: int
    rating: Rating
    # Nobody owns a house bot. Only house bots may fill several places in one match.
    owners: frozenset[int] = frozenset()
    anchor: bool = False
    # Boards that are being played, or that the rating does not hold yet.
    pending: int = 0
    # Contenders with one source share a rating, so a match between them would tell nothing.
    source: str | None = None

    def is_copy_of(self, other: "Contender") -> bool:
        return self.source is not None and self.source == other.source

    @property
    def boards(self) -> int:
        return self.rating.boards + self.pending

    @property
    def doubt(self) -> float:
        """The standard error that is expected once the pending boards are in."""
        return self.rating.doubt * math.sqrt((self.rating.boards + 1) / (self.boards + 1))


class Pairing(NamedTuple):
    # Led by the player for whose sake the match is played.
    lineup: list[Contender]
    # How many turns that player's owner has lately had, and what one more board is worth.
    turn: int
    gain: float


def next_pairing(
    contenders: Sequence[Contender], sides: int, had: Mapping[int, int], random: Random
) -> Pairing | None:
    """The match to play next, or None if the ladder may rest.

    `had` counts the matches lately played for each owner's sake. Many bots or many uploads share
    their owner's turns, and take nobody else's.
    """

    def turn(contender: Contender) -> int:
        return max(had.get(owner, 0) for owner in contender.owners or [HOUSE]) // MATCHES_PER_TURN

    def urgency(need: tuple[Contender, float]) -> tuple[int, float, bool, int]:
        contender, gain = need
        return turn(contender), -gain, not contender.owners, contender.boards

    for subject, gain in sorted(needs(contenders), key=urgency):
        if lineup := lineup_for(subject, contenders, sides, random):
            return Pairing(lineup, turn(subject), gain)
    return None


def needs(contenders: Sequence[Contender]) -> Iterator[tuple[Contender, float]]:
    """Everyone who should play more, with what one more board is worth."""
    ranked = sorted(contenders, key=lambda contender: contender.rating.elo)
    for place, contender in enumerate(ranked):
        if contender.boards < ENOUGH_BOARDS:
            yield contender, math.inf
            continue
        neighbours = ranked[max(place - 1, 0) : place] + ranked[place + 1 : place + 2]
        unsure = any(_order_is_unsure(contender, other) for other in neighbours)
        doubt, boards = REST_WHEN_UNSURE if unsure else REST_WHEN_SURE
        if contender.doubt > doubt and contender.boards < boards:
            # A board takes about doubt / boards off the standard error, unless it is a walkover.
            gain = min(contender.doubt, 50) / contender.boards
            yield contender, gain * (4 if unsure else 1)


def lineup_for(
    subject: Contender, contenders: Sequence[Contender], sides: int, random: Random
) -> list[Contender] | None:
    """The subject and the opponents that tell most about it, or None if there are too few."""
    lineup = [subject]
    if random.random() < ANCHOR_SHARE and not subject.anchor:
        lineup += [other for other in contenders if other.anchor][:1]
    while len(lineup) < sides:
        seated = {contender.id for contender in lineup}
        # With a third side at the table, two bots of one owner could gang up on it.
        owners = {owner for each in lineup for owner in each.owners} if sides > 2 else set()
        free = [
            other
            for other in contenders
            if other.id not in seated
            and owners.isdisjoint(other.owners)
            and not other.is_copy_of(subject)
        ] or [other for other in lineup[1:] if not other.owners]
        if not free:
            return None
        lineup += random.choices(free, [_appeal(subject, other) for other in free])
    return lineup


def _order_is_unsure(one: Contender, other: Contender) -> bool:
    close = abs(one.rating.elo - other.rating.elo) < Z95 * math.hypot(one.doubt, other.doubt)
    return close and not one.is_copy_of(other)


def _appeal(subject: Contender, other: Contender) -> float:
    """Even games against well-known opponents tell most. Chance keeps the opponents varied."""
    chance = win_chance(subject.rating.elo - other.rating.elo)
    evenness = max(4 * chance * (1 - chance), 1e-6)
    known = min(other.rating.boards + 1, ENOUGH_BOARDS) / ENOUGH_BOARDS
    unsure = 3 if _order_is_unsure(subject, other) else 1
    # An owner could feed wins from one bot to another, so they seldom meet.
    stranger = 1 if subject.owners.isdisjoint(other.owners) else 0.1
    return evenness**6 * known * unsure * stranger
