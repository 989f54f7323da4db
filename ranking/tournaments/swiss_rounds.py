"""Pairs a Swiss round as closely by match points as it can without forcing a later rematch."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from ranking.tournaments import swiss_groups, swiss_pairs
from ranking.tournaments.round_robin import Pairing
from ranking.tournaments.swiss_lookahead import PairingState, find_first_feasible, find_schedule

# This many candidates are tried, closest first, before a round is taken from a known schedule.
MAX_CANDIDATES = 30


def pair_next_round(
    points: Mapping[int, float], played: Iterable[Pairing], sides: int, rounds_left: int
) -> list[Pairing]:
    """Return the matches, highest ranked first, and then a pairing of one entrant for each bye.

    `points` has the match points of those still playing. `rounds_left` includes this round.
    """
    return list(_pair_next_round(tuple(sorted(points.items())), tuple(played), sides, rounds_left))


@lru_cache(maxsize=256)
def rounds_without_rematch(size: int, sides: int, rounds: int) -> int:
    """Count the rounds, up to `rounds`, that are sure to have no rematch if nobody withdraws."""
    if sides == 2:
        # A schedule exists up to a whole round robin. A test shows that the search finds each.
        return min(rounds, size if size % 2 else size - 1)
    seeds = range(1, size + 1)
    first_round = swiss_groups.pair_first_round(seeds, sides)
    state = PairingState.start(seeds, sides).after(first_round)

    def has_no_schedule(total: int) -> bool:
        return find_schedule(state, total - 1) is None

    if not has_no_schedule(rounds):
        return rounds
    return bisect_left(range(1, rounds), True, key=has_no_schedule)


# A contest asks for the same round to learn whether it is over, and again to draw it.
@lru_cache(maxsize=8)
def _pair_next_round(
    scores: tuple[tuple[int, float], ...], played: tuple[Pairing, ...], sides: int, rounds_left: int
) -> list[Pairing]:
    points = dict(scores)
    order = sorted(points, key=lambda entrant: (-points[entrant], entrant))
    if sides > 2 and not played:
        return swiss_groups.pair_first_round(order, sides)
    history = swiss_pairs.History(played)
    state = PairingState.start(order, sides).after(played)
    candidates: Iterator[list[Pairing]]
    if sides == 2:
        candidates = swiss_pairs.enumerate_candidates(order, points, history)
    else:
        candidates = swiss_groups.enumerate_candidates(order, state, history)
    closest = next(candidates)

    # If there are too many rounds for the field, rematches are delayed as long as possible.
    rounds = sum(state.has_room_for(count) for count in range(1, rounds_left + 1))
    # All first rounds are equivalent by symmetry, so the first round needs no look-ahead.
    if not played or rounds == 0 or _is_any_round_feasible(state, rounds):
        return closest
    if find_first_feasible(state, [closest], rounds):
        return closest
    if (schedule := find_schedule(state, rounds)) is None:
        return closest
    if pairings := find_first_feasible(state, islice(candidates, MAX_CANDIDATES), rounds):
        return pairings
    by_points = sorted(schedule, key=lambda pairings: _sum_squared_gaps(pairings, points))
    pairings = find_first_feasible(state, by_points, rounds) or schedule[0]
    ordered = (tuple(sorted(pairing, key=order.index)) for pairing in pairings)
    return sorted(ordered, key=lambda pairing: (-len(pairing), order.index(pairing[0])))


def _is_any_round_feasible(state: PairingState, rounds: int) -> bool:
    """Apply Dirac's theorem: a pairing exists while everyone has half the field left to meet."""
    size = len(state.unmet)
    fewest = min(others.bit_count() for others in state.unmet.values())
    without_bye = sum(byes == 0 for byes in state.byes.values())
    return state.sides == 2 and 2 * (min(fewest, without_bye) - rounds) >= size


def _sum_squared_gaps(pairings: Sequence[Pairing], points: Mapping[int, float]) -> float:
    """Sum the squared gaps in match points. A bye counts as a match against the last entrant."""
    last = min(points.values())
    groups = (
        [*map(points.__getitem__, pairing), *[last] * (len(pairing) == 1)] for pairing in pairings
    )
    return sum((max(group) - min(group)) ** 2 for group in groups)
