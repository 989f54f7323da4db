"""Chooses a ladder's next match: the one that most reduces the uncertainty of its ratings."""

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


class StoppingRule(NamedTuple):
    """A player needs no more matches once it reaches either limit.

    The limit on boards is for a player that wins or loses every game, whose error stays large.
    """

    standard_error: float
    boards: int


SETTLED_THRESHOLD = StoppingRule(standard_error=20.0, boards=150)
# This applies while the player's rating is not significantly different from a neighbour's.
CLOSE_RATING_THRESHOLD = StoppingRule(standard_error=10.0, boards=500)
# The fraction of matches that are against the anchor. They tie all ratings to the Elo scale.
ANCHOR_SHARE = 0.1
# After this many matches, an owner waits until every other owner who needs matches has as many.
MATCHES_PER_TURN = 8
# For taking turns, the house bots count as one owner with this id.
HOUSE_OWNER_ID = 0
# If no opponent fits the time limit, those up to this many times slower than the quickest may play.
SLOWNESS_TOLERANCE = 2

# A larger standard error is the mark of one-sided results, and more boards hardly reduce it.
_MAX_REDUCIBLE_ERROR = 50
# A board is worth this many times more when it may change the order of the standings.
_CLOSE_RATING_GAIN = 4
# An opponent's weight is 4p(1 - p) to this power, for a win probability p. The weight is then 61%
# at a gap of 100 Elo, 15% at 200 and 2% at 300.
_EVENNESS_EXPONENT = 6
# This keeps every weight above zero, so that a very uneven opponent is better than none.
_MIN_EVENNESS = 1e-6
# The factor for an opponent whose rating is not significantly different from the subject's.
_CLOSE_RATING_WEIGHT = 3
# The factor for an opponent with the same owner, who could make one bot lose to the other.
_SAME_OWNER_WEIGHT = 0.1


@dataclass
class Contender:
    """A ladder's entry, with all that matchmaking needs to know about it."""

    id: int
    rating: Rating
    # A house bot has no owners. Only house bots may fill several positions in one match.
    owners: frozenset[int] = frozenset()
    anchor: bool = False
    # The number of boards that are being played, or that the rating does not include yet.
    pending: int = 0
    # Contenders with the same source share a rating, so a match between them would show nothing.
    source: str | None = None
    # How long a game against itself takes. A board takes the sum of these over its line-up.
    seconds: float = 0.0
    # It asks for no more boards than this, however uncertain its rating is.
    max_boards: float = math.inf
    # If set, it plays after all the others, and is never chosen as an opponent.
    low_priority: bool = False

    def is_copy_of(self, other: "Contender") -> bool:
        return self.source is not None and self.source == other.source

    @property
    def boards(self) -> int:
        return self.rating.boards + self.pending

    @property
    def standard_error(self) -> float:
        """The standard error that is expected once the pending boards have been counted."""
        return self.rating.doubt * math.sqrt((self.rating.boards + 1) / (self.boards + 1))

    doubt = standard_error  # The name from release 0.1.


class LadderPairing(NamedTuple):
    # The first is the subject: the contender whose rating the match is meant to improve.
    lineup: list[Contender]
    # How many whole turns the subject's owner has had recently.
    turn: int
    # How much one more board is expected to reduce the subject's standard error, weighted.
    gain: float


class _Priority(NamedTuple):
    """A contender's sort key in the heap. The lowest plays first."""

    is_postponed: bool
    turn: int
    negative_gain: float
    is_house_bot: bool
    boards: int
    place: int


class Matchmaker:
    """Makes many pairings from one snapshot of a ladder.

    Contenders wait in a heap, and opponents are weighted with NumPy, so each further pairing is
    quick even among thousands. A contender's place is its index in the order of rising Elo.

    `matches_by_owner` counts the recent matches of which each owner's bots were the subject, and
    the caller keeps it up to date. Turns go to owners, so more bots or uploads bring no more turns.
    Line-ups that take over `max_seconds` for a board are avoided while there are others to play.
    """

    def __init__(
        self,
        contenders: Sequence[Contender],
        sides: int,
        matches_by_owner: Mapping[int, int],
        random: Random,
        max_seconds: float = math.inf,
    ) -> None:
        self._sides = sides
        self._matches_by_owner = matches_by_owner
        self._random = random
        self._max_seconds = max_seconds
        self._ranked = ranked = sorted(contenders, key=lambda contender: contender.rating.elo)
        self._place_by_id = {contender.id: place for place, contender in enumerate(ranked)}
        self._places_by_source: dict[str | None, list[int]] = defaultdict(list)
        self._places_by_owner: dict[int, list[int]] = defaultdict(list)
        for place, contender in enumerate(ranked):
            if contender.source is not None:
                self._places_by_source[contender.source].append(place)
            for owner in contender.owners:
                self._places_by_owner[owner].append(place)
        self._anchors = [contender for contender in ranked if contender.anchor][:1]
        self._removed_places: set[int] = set()

        self._elos = np.array([each.rating.elo for each in ranked], float)
        self._standard_errors = np.array([each.standard_error for each in ranked], float)
        self._seconds = np.array([each.seconds for each in ranked], float)
        boards = np.array([each.rating.boards for each in ranked], float)
        self._reliability = np.minimum(boards + 1, MIN_ESTABLISHED_BOARDS) / MIN_ESTABLISHED_BOARDS
        self._can_be_opponent = np.array([not each.low_priority for each in ranked], bool)
        self._quickest_seconds = min((each.seconds for each in ranked), default=0.0)
        self._heap = list(filter(None, map(self._get_priority, range(len(ranked)))))
        heapq.heapify(self._heap)

    def next_pairing(self) -> LadderPairing | None:
        """Return the next match, or None if none is needed.

        If the match will be played, call `add_pending_boards` before asking for another.
        """
        while self._heap:
            first = self._heap[0]
            # New matches only ever make a contender less urgent, so only the first needs updating.
            priority = self._get_priority(first.place)
            if priority and priority != first:
                heapq.heapreplace(self._heap, priority)
            elif priority and (lineup := self.lineup_for(self._ranked[first.place])):
                return LadderPairing(lineup, first.turn, -first.negative_gain)
            else:
                heapq.heappop(self._heap)
        return None

    def add_pending_boards(self, lineup: Sequence[Contender], boards: int) -> None:
        """Count a match's boards as pending for its players and their copies."""
        places = {self._place_by_id[contender.id] for contender in lineup}
        copies = (self._places_by_source.get(contender.source, ()) for contender in lineup)
        for place in places.union(*copies):
            self._ranked[place].pending += boards
            self._standard_errors[place] = self._ranked[place].standard_error

    def remove(self, contender_id: int) -> None:
        """Leave a contender out of all further pairings."""
        if (place := self._place_by_id.get(contender_id)) is not None:
            self._removed_places.add(place)
            self._can_be_opponent[place] = False

    def is_slow(self, contender: Contender) -> bool:
        """Whether a board takes too long even against the quickest opponents."""
        return contender.seconds + (self._sides - 1) * self._quickest_seconds > self._max_seconds

    def lineup_for(self, subject: Contender) -> list[Contender] | None:
        """Return the subject and opponents for it, or None if there are too few.

        Opponents are a weighted random sample, so that they vary from match to match.
        """
        lineup = [subject]
        if self._random.random() < ANCHOR_SHARE and not subject.anchor:
            lineup += self._anchors
        weights = self._weigh_opponents(subject)
        while len(lineup) < self._sides:
            if (eligible := self._find_eligible_places(lineup)).size:
                totals = weights[eligible].cumsum()
                chosen = totals[:-1].searchsorted(self._random.random() * totals[-1], side="right")
                lineup.append(self._ranked[eligible[chosen]])
            elif house_bots := [other for other in lineup[1:] if not other.owners]:
                lineup.append(self._random.choice(house_bots))
            else:
                return None
        return lineup

    def _get_priority(self, place: int) -> _Priority | None:
        contender = self._ranked[place]
        if place in self._removed_places or not (gain := _estimate_gain(self._ranked, place)):
            return None
        owners = contender.owners or [HOUSE_OWNER_ID]
        recent_matches = max(self._matches_by_owner.get(owner, 0) for owner in owners)
        return _Priority(
            is_postponed=contender.low_priority or self.is_slow(contender),
            turn=recent_matches // MATCHES_PER_TURN,
            negative_gain=-gain,
            is_house_bot=not contender.owners,
            boards=contender.boards,
            place=place,
        )

    def _find_eligible_places(self, lineup: list[Contender]) -> NDArray[np.intp]:
        """Return the places of the contenders that may join this line-up."""
        eligible = self._can_be_opponent.copy()
        eligible[self._places_by_source.get(lineup[0].source, [])] = False
        for seated in lineup:
            if seated.id in self._place_by_id:
                eligible[self._place_by_id[seated.id]] = False
            # With a third side at the table, two bots of one owner could collude against it.
            for owner in seated.owners if self._sides > 2 else ():
                eligible[self._places_by_owner.get(owner, [])] = False
        if self._max_seconds < math.inf and eligible.any():
            seconds_left = self._max_seconds - sum(seated.seconds for seated in lineup)
            limit = seconds_left / (self._sides - len(lineup))
            quickest = self._seconds[eligible].min()
            if quickest > limit:
                limit = SLOWNESS_TOLERANCE * quickest
            eligible &= self._seconds <= limit
        return np.flatnonzero(eligible)

    def _weigh_opponents(self, subject: Contender) -> NDArray[np.float64]:
        """Favour even games against established opponents, which are the most informative."""
        gaps = self._elos - subject.rating.elo
        # This is 4p(1 - p), which is proportional to the Fisher information of a game.
        evenness = np.maximum(1 - np.tanh(gaps / ELO_PER_LOGIT / 2) ** 2, _MIN_EVENNESS)
        weights: NDArray[np.float64] = evenness**_EVENNESS_EXPONENT * self._reliability
        gap_variances = self._standard_errors**2 + subject.standard_error**2
        weights[gaps**2 < Z95**2 * gap_variances] *= _CLOSE_RATING_WEIGHT
        same_owner = [
            place for owner in subject.owners for place in self._places_by_owner.get(owner, ())
        ]
        weights[same_owner] *= _SAME_OWNER_WEIGHT
        return weights


def next_pairing(
    contenders: Sequence[Contender], sides: int, had: Mapping[int, int], random: Random
) -> LadderPairing | None:
    """Return the next match, or None if none is needed. For many matches, use a `Matchmaker`.

    `had` is the number of matches that each owner has had recently.
    """
    return Matchmaker(contenders, sides, had, random).next_pairing()


def lineup_for(
    subject: Contender, contenders: Sequence[Contender], sides: int, random: Random
) -> list[Contender] | None:
    """Return the subject and opponents for it, or None if there are too few."""
    return Matchmaker(contenders, sides, {}, random).lineup_for(subject)


def find_unsettled(contenders: Sequence[Contender]) -> Iterator[tuple[Contender, float]]:
    """Yield each contender that needs more matches, with the gain from one more board."""
    ranked = sorted(contenders, key=lambda contender: contender.rating.elo)
    for place, contender in enumerate(ranked):
        if gain := _estimate_gain(ranked, place):
            yield contender, gain


def _estimate_gain(ranked: Sequence[Contender], place: int) -> float:
    """Return the value of one more board to the contender at this place, or 0 if it needs none."""
    contender = ranked[place]
    if contender.boards >= contender.max_boards:
        return 0
    if contender.boards < MIN_ESTABLISHED_BOARDS:
        return math.inf
    neighbours = [*ranked[max(place - 1, 0) : place], *ranked[place + 1 : place + 2]]
    is_close = any(_are_ratings_close(contender, other) for other in neighbours)
    limit = CLOSE_RATING_THRESHOLD if is_close else SETTLED_THRESHOLD
    if contender.standard_error <= limit.standard_error or contender.boards >= limit.boards:
        return 0
    # The standard error falls as 1 / sqrt(boards), so its slope is proportional to error / boards.
    gain = min(contender.standard_error, _MAX_REDUCIBLE_ERROR) / contender.boards
    return gain * _CLOSE_RATING_GAIN if is_close else gain


def _are_ratings_close(first: Contender, second: Contender) -> bool:
    """Whether a z-test at the 5% level cannot tell two different players apart."""
    gap = abs(first.rating.elo - second.rating.elo)
    gap_error = math.hypot(first.standard_error, second.standard_error)
    return gap < Z95 * gap_error and not first.is_copy_of(second)


# Names from release 0.1, kept for programs that use them.
Pairing = LadderPairing
needs = find_unsettled
