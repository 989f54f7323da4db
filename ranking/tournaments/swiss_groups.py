"""Swiss pairing for three or four sides: neighbours in the standings who have not yet met."""

from collections.abc import Iterator, Sequence

from ranking.tournaments.round_robin import Pairing
from ranking.tournaments.swiss_lookahead import PairingState, enumerate_rounds
from ranking.tournaments.swiss_pairs import History


def pair_first_round(order: Sequence[int], sides: int) -> list[Pairing]:
    """Assign the seeds to the matches in turn, so that the top seeds do not meet at once."""
    count = len(order) // sides
    seated, byes = order[: count * sides], order[count * sides :]
    return [*(tuple(seated[first::count]) for first in range(count)), *((e,) for e in byes)]


def enumerate_candidates(
    order: Sequence[int], state: PairingState, history: History
) -> Iterator[list[Pairing]]:
    """Yield ways to pair the next round, the closest to `order` first. The last may have rematches.

    No quick method always finds a round without rematches when one exists. The backtracking search
    is complete for about a dozen entrants. In a large field, local search finds what it misses.
    """
    yield from enumerate_rounds(state, order)
    byes = next(state.enumerate_byes(order))
    pairings = _minimise_rematches([e for e in order if e not in byes], state.sides, history)
    yield [*pairings, *((entrant,) for entrant in byes)]


def _minimise_rematches(order: list[int], sides: int, history: History) -> list[Pairing]:
    """Group the entrants in order, then swap the nearest two while that reduces the rematches."""
    seats = list(order)

    def rematch_cost(place: int) -> int:
        first = place - place % sides
        pairing = seats[first : first + sides]
        return sum(history.meetings(seats[place], other) ** 2 for other in pairing)

    def try_swap(place: int) -> bool:
        for other in sorted(range(len(seats)), key=lambda other: abs(other - place)):
            before = rematch_cost(place) + rematch_cost(other)
            seats[place], seats[other] = seats[other], seats[place]
            if (
                place // sides != other // sides
                and rematch_cost(place) + rematch_cost(other) < before
            ):
                return True
            seats[place], seats[other] = seats[other], seats[place]
        return False

    while sum(try_swap(place) for place in range(len(seats)) if rematch_cost(place)):
        pass
    return [tuple(seats[first : first + sides]) for first in range(0, len(seats), sides)]
