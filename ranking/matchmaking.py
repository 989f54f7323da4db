"""Who plays next on a ladder: matches go where they remove the most doubt."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ranking.rating import MIN_ESTABLISHED_BOARDS, Rating
from ranking.scale import ELO_PER_LOGIT, Z95

# A player rests at this standard error, in Elo, or after this many boards, since one that wins
# or loses everything stays in doubt for ever. It plays longer while its place is unsure.
SETTLED_THRESHOLD = (20.0, 150)
REST_WHEN_UNSURE = (10.0, 500)
# The share of matches against the anchor, which ties the whole pool to the scale.
ANCHOR_SHARE = 0.1
# After this many matches, an owner waits until every other owner in need has had as many.
MATCHES_PER_TURN = 8
# The key under which the house bots share one owner's part.
HOUSE_OWNER_ID = 0
# When no opponent fits the time limit, those within this factor of the quickest are eligible.
NEARLY_AS_QUICK = 2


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
    # How long a game against itself takes. A board takes the sum of these over its line-up.
    seconds: float = 0.0
    # It asks for no more boards than this, however unsure its rating is.
    max_boards: float = math.inf
    # It plays only for its own rating, after everyone else, and is nobody's opponent.
    low_priority: bool = False

    def is_copy_of(self, other: "Contender") -> bool:
        return self.source is not None and self.source == other.source

    @property
    def boards(self) -> int:
        return self.rating.boards + self.pending

    @property
    def doubt(self) -> float:
        """The standard error that is expected once the pending boards are in."""
        return self.rating.doubt * math.sqrt((self.rating.boards + 1) / (self.boards + 1))


class LadderPairing(NamedTuple):
    # Led by the player for whose sake the match is played.
    lineup: list[Contender]
    # How many turns that player's owner has lately had, and what one more board is worth.
    turn: int
    gain: float


class _Urgency(NamedTuple):
    """The lowest plays first."""

    postponed: bool
    turn: int
    negative_gain: float
    house: bool
    boards: int
    place: int


class Matchmaker:
    """Makes many pairings from one reading of a ladder.

    The contenders wait in a heap, and opponents are weighed as arrays, so one more pairing costs
    little even among thousands.

    `had` counts the matches lately played for each owner's sake, and the caller adds to it. Many
    bots or many uploads share their owner's turns, and take nobody else's. Line-ups whose boards
    take longer than `max_seconds` are avoided as long as there are others to play.
    """

    def __init__(
        self,
        contenders: Sequence[Contender],
        sides: int,
        had: Mapping[int, int],
        random: Random,
        max_seconds: float = math.inf,
    ) -> None:
        self._sides, self._had, self._random, self._max_seconds = sides, had, random, max_seconds
        self._ranked = ranked = sorted(contenders, key=lambda contender: contender.rating.elo)
        self._places = {contender.id: place for place, contender in enumerate(ranked)}
        self._copies: dict[str | None, list[int]] = defaultdict(list)
        self._owned: dict[int, list[int]] = defaultdict(list)
        for place, contender in enumerate(ranked):
            if contender.source is not None:
                self._copies[contender.source].append(place)
            for owner in contender.owners:
                self._owned[owner].append(place)
        self._anchors = [contender for contender in ranked if contender.anchor][:1]
        self._removed: set[int] = set()

        self._elo = np.array([each.rating.elo for each in ranked], float)
        self._doubt = np.array([each.doubt for each in ranked], float)
        self._seconds = np.array([each.seconds for each in ranked], float)
        boards = np.array([each.rating.boards for each in ranked], float)
        self._known = np.minimum(boards + 1, MIN_ESTABLISHED_BOARDS) / MIN_ESTABLISHED_BOARDS
        self._available = np.array([not each.low_priority for each in ranked], bool)
        self._quickest = min((each.seconds for each in ranked), default=0.0)
        self._heap = list(filter(None, map(self._urgency, range(len(ranked)))))
        heapq.heapify(self._heap)

    def next_pairing(self) -> LadderPairing | None:
        """The match to play next, or None if the ladder may rest. `add_pending_boards` it if it is played."""
        while self._heap:
            first = self._heap[0]
            # Booking only ever makes a contender less urgent, so it is enough to check the first.
            urgency = self._urgency(first.place)
            if urgency and urgency != first:
                heapq.heapreplace(self._heap, urgency)
            elif urgency and (lineup := self.lineup_for(self._ranked[first.place])):
                return LadderPairing(lineup, first.turn, -first.negative_gain)
            else:
                heapq.heappop(self._heap)
        return None

    def add_pending_boards(self, lineup: Sequence[Contender], boards: int) -> None:
        """Count a match's boards as pending for its players and their copies."""
        places = {self._places[contender.id] for contender in lineup}
        for place in places.union(*(self._copies.get(each.source, ()) for each in lineup)):
            self._ranked[place].pending += boards
            self._doubt[place] = self._ranked[place].doubt

    def remove(self, contender_id: int) -> None:
        """Leave a contender out of all further pairings."""
        if (place := self._places.get(contender_id)) is not None:
            self._removed.add(place)
            self._available[place] = False

    def is_slow(self, contender: Contender) -> bool:
        """Whether a board takes too long even against the quickest opponents."""
        return contender.seconds + (self._sides - 1) * self._quickest > self._max_seconds

    def lineup_for(self, subject: Contender) -> list[Contender] | None:
        """The subject and the opponents that tell most about it, or None if there are too few."""
        lineup = [subject]
        if self._random.random() < ANCHOR_SHARE and not subject.anchor:
            lineup += self._anchors
        appeal = self._appeal(subject)
        while len(lineup) < self._sides:
            if (free := self._free(lineup)).size:
                totals = appeal[free].cumsum()
                drawn = totals[:-1].searchsorted(self._random.random() * totals[-1], side="right")
                lineup.append(self._ranked[free[drawn]])
            elif house := [other for other in lineup[1:] if not other.owners]:
                lineup.append(self._random.choice(house))
            else:
                return None
        return lineup

    def _urgency(self, place: int) -> _Urgency | None:
        contender = self._ranked[place]
        if place in self._removed or not (gain := _gain(self._ranked, place)):
            return None
        had = max(self._had.get(owner, 0) for owner in contender.owners or [HOUSE_OWNER_ID])
        return _Urgency(
            contender.low_priority or self.is_slow(contender),
            had // MATCHES_PER_TURN,
            -gain,
            not contender.owners,
            contender.boards,
            place,
        )

    def _free(self, lineup: list[Contender]) -> NDArray[np.intp]:
        """The places of those who may take the next seat."""
        free = self._available.copy()
        free[self._copies.get(lineup[0].source, [])] = False
        for seated in lineup:
            if seated.id in self._places:
                free[self._places[seated.id]] = False
            # With a third side at the table, two bots of one owner could gang up on it.
            for owner in seated.owners if self._sides > 2 else ():
                free[self._owned.get(owner, [])] = False
        if self._max_seconds < math.inf and free.any():
            left = self._max_seconds - sum(seated.seconds for seated in lineup)
            limit, quickest = left / (self._sides - len(lineup)), self._seconds[free].min()
            free &= self._seconds <= (limit if quickest <= limit else NEARLY_AS_QUICK * quickest)
        return np.flatnonzero(free)

    def _appeal(self, subject: Contender) -> NDArray[np.float64]:
        """Even games against well-known opponents tell most. Chance keeps the opponents varied."""
        gaps = self._elo - subject.rating.elo
        # This is 4p(1 - p), for the chance p of winning.
        evenness = np.maximum(1 - np.tanh(gaps / ELO_PER_LOGIT / 2) ** 2, 1e-6)
        appeal: NDArray[np.float64] = evenness**6 * self._known
        appeal[gaps**2 < Z95**2 * (self._doubt**2 + subject.doubt**2)] *= 3
        # An owner could feed wins from one bot to another, so they seldom meet.
        appeal[[place for owner in subject.owners for place in self._owned.get(owner, ())]] *= 0.1
        return appeal


def next_pairing(
    contenders: Sequence[Contender], sides: int, had: Mapping[int, int], random: Random
) -> LadderPairing | None:
    """The match to play next, or None if the ladder may rest. For many, use a `Matchmaker`."""
    return Matchmaker(contenders, sides, had, random).next_pairing()


def lineup_for(
    subject: Contender, contenders: Sequence[Contender], sides: int, random: Random
) -> list[Contender] | None:
    """The subject and the opponents that tell most about it, or None if there are too few."""
    return Matchmaker(contenders, sides, {}, random).lineup_for(subject)


def find_unsettled(contenders: Sequence[Contender]) -> Iterator[tuple[Contender, float]]:
    """Everyone who should play more, with what one more board is worth."""
    ranked = sorted(contenders, key=lambda contender: contender.rating.elo)
    for place, contender in enumerate(ranked):
        if gain := _gain(ranked, place):
            yield contender, gain


def _gain(ranked: Sequence[Contender], place: int) -> float:
    """What one more board is worth to the contender at this place, or 0 if it may rest."""
    contender = ranked[place]
    if contender.boards >= contender.max_boards:
        return 0
    if contender.boards < MIN_ESTABLISHED_BOARDS:
        return math.inf
    neighbours = [*ranked[max(place - 1, 0) : place], *ranked[place + 1 : place + 2]]
    unsure = any(_order_is_unsure(contender, other) for other in neighbours)
    doubt, boards = REST_WHEN_UNSURE if unsure else SETTLED_THRESHOLD
    if contender.doubt <= doubt or contender.boards >= boards:
        return 0
    # A board takes about doubt / boards off the standard error, unless it is a walkover.
    return min(contender.doubt, 50) / contender.boards * (4 if unsure else 1)


def _order_is_unsure(one: Contender, other: Contender) -> bool:
    close = abs(one.rating.elo - other.rating.elo) < Z95 * math.hypot(one.doubt, other.doubt)
    return close and not one.is_copy_of(other)


# Names from release 0.1, kept for programs that use them.
Pairing = LadderPairing
needs = find_unsettled
