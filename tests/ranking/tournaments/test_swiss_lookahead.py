import random
from collections import Counter
from functools import cache
from itertools import combinations

import pytest

from ranking.tournaments import MAX_SWISS_ROUNDS, Contest, Format, FormatKind
from ranking.tournaments.swiss_lookahead import PairingState, find_schedule
from tests.ranking.tournaments.simulation import enumerate_rounds, play_out, random_results

# The most rounds that any schedule has, by sides and entrants. The search proves each by running
# to its end, but for 11 and 12 at tables of three. Those are known results: 11 points hold at most
# 17 triples, and there is no nearly Kirkman triple system of order 12.
MAX_ROUNDS = {
    3: {3: 1, 4: 1, 5: 2, 6: 1, 7: 1, 8: 4, 9: 4, 10: 4, 11: 5, 12: 4},
    4: dict.fromkeys(range(4, 15), 1) | {7: 2, 15: 5, 16: 5},
}


def list_meetings(pairings):
    """List each pair of entrants who meet, and each bye."""
    return [pair for t in pairings for pair in (combinations(sorted(t), 2) if len(t) > 1 else [t])]


def find_repeats(contest, last_round=MAX_SWISS_ROUNDS):
    pairings = [f.entrants for f in contest.fixtures.values() if f.round <= last_round]
    return [pair for pair, count in Counter(list_meetings(pairings)).items() if count > 1]


@cache
def schedule_exists(entrants, sides, used, rounds):
    """Decide by brute force, using none of the code under test."""
    return rounds == 0 or any(
        schedule_exists(entrants, sides, used.union(new), rounds - 1)
        for new in all_rounds(entrants, sides)
        if used.isdisjoint(new)
    )


@cache
def all_rounds(entrants, sides):
    return [
        list_meetings(pairings)
        for pairings in enumerate_rounds(entrants, sides, len(entrants) % sides)
    ]


@pytest.mark.parametrize(("size", "rounds"), [(6, 4), (7, 7)])
def test_a_small_event_never_has_a_rematch_or_a_second_bye(size, rounds):
    for seed in range(30):
        assert (
            find_repeats(play_out(Format(FormatKind.SWISS, 2, rounds), size, random_results(seed)))
            == []
        )


@pytest.mark.parametrize("size", [*range(2, 17), 21])
def test_swiss_can_last_as_long_as_a_round_robin(size):
    longest = size if size % 2 else size - 1
    for rounds in {longest, max(1, longest - 1)}:
        format = Format(FormatKind.SWISS, 2, rounds)
        assert format.warnings(size) == []
        assert find_repeats(play_out(format, size, random_results(size))) == []


@pytest.mark.parametrize(
    "sizes",
    [range(2, 25), pytest.param(range(25, 2 * MAX_SWISS_ROUNDS), marks=pytest.mark.slow)],
    ids=str,
)
def test_the_search_finds_a_schedule_for_every_field_with_two_sides(sizes):
    """Later rounds follow from the second. Up to half a round robin, any pairing will do."""
    for size in sizes:
        first = [fixture.entrants for fixture in Contest(Format(FormatKind.SWISS), size).draw()]
        second = PairingState.start(range(1, size + 1), 2).after(first)
        for rounds in range(size // 2 + 1, min(MAX_SWISS_ROUNDS, size - 1 + size % 2) + 1):
            assert find_schedule(second, rounds - 1) is not None, (size, rounds)


@pytest.mark.parametrize("sides", MAX_ROUNDS)
def test_small_fields_with_more_sides_get_the_longest_schedule_that_exists(sides):
    for size, max_rounds in MAX_ROUNDS[sides].items():
        assert Format(FormatKind.SWISS, sides, max_rounds).warnings(size) == []
        assert Format(FormatKind.SWISS, sides, max_rounds + 1).warnings(size) != []
        for seed in range(3):
            assert (
                find_repeats(
                    play_out(
                        Format(FormatKind.SWISS, sides, max_rounds), size, random_results(seed)
                    )
                )
                == []
            )


@pytest.mark.parametrize(("sides", "size", "rounds"), [(3, 14, 6), (3, 21, 8), (4, 20, 5)])
def test_no_warning_means_no_repeat_in_a_larger_field_too(sides, size, rounds):
    format = Format(FormatKind.SWISS, sides, rounds)
    assert format.warnings(size) == []
    assert find_repeats(play_out(format, size, random_results(size))) == []


@pytest.mark.parametrize("seed", range(60))
def test_after_a_withdrawal_nothing_repeats_if_a_schedule_still_exists(seed):
    rng, decide = random.Random(seed), random_results(seed)
    sides, size, rounds = rng.choice([(2, 7, 4), (2, 7, 5), (2, 8, 5), (2, 9, 6), (3, 10, 3)])
    contest = Contest(Format(FormatKind.SWISS, sides, rounds), size)
    leaves_after = rng.randrange(1, rounds - 1)
    for round in range(1, rounds + 1):
        for fixture in contest.draw():
            if fixture.result is None:
                contest.record(fixture.key, decide(fixture))
        if round == leaves_after:
            contest.withdraw(rng.randint(1, size), disqualify=rng.random() < 0.5)
            rest = tuple(e for e in range(1, size + 1) if e not in contest.absent)
            used = frozenset(list_meetings(f.entrants for f in contest.fixtures.values()))
            possible = schedule_exists(rest, sides, used, rounds - round)
    assert contest.is_over()
    assert (find_repeats(contest) == []) == possible


@pytest.mark.parametrize(("size", "rounds"), [(6, 4), (6, 5), (8, 6), (8, 7)])
def test_each_round_is_the_closest_by_points_that_leaves_a_schedule(size, rounds):
    entrants = tuple(range(1, size + 1))
    for seed in range(8):
        contest, decide = Contest(Format(FormatKind.SWISS, 2, rounds), size), random_results(seed)
        used = frozenset()
        for later in reversed(range(rounds)):
            points = {row.entrant: row.points for row in contest.standings()}

            def gaps(pairs, points=points):
                return sum((points[a] - points[b]) ** 2 for a, b in pairs)

            drawn = list_meetings(fixture.entrants for fixture in contest.draw())
            for other in all_rounds(entrants, 2):
                if gaps(other) < gaps(drawn) and used.isdisjoint(other):
                    assert not schedule_exists(entrants, 2, used.union(other), later)
            used = used.union(drawn)
            for fixture in contest.open():
                contest.record(fixture.key, decide(fixture))


def test_an_event_that_is_too_long_has_its_rematches_last():
    for seed in range(10):
        contest = play_out(Format(FormatKind.SWISS, 2, 7), 6, random_results(seed))
        assert find_repeats(contest, last_round=5) == []
        assert len(find_repeats(contest)) == 6


def test_a_warning_says_what_will_happen_and_how_to_avoid_it():
    assert Format(FormatKind.SWISS, 2, 6).warnings(6) == [
        "With 6 entrants and 6 rounds, some bots will meet more than once. "
        "To avoid that, play at most 5 rounds or choose a round robin."
    ]
    assert Format(FormatKind.SWISS, 4).warnings(7) == [
        "With 7 entrants and 3 rounds, some bots may meet more than once, and some bots will get "
        "more than one bye. To avoid that, play at most 2 rounds or add more entrants."
    ]


def test_other_formats_and_fields_that_cannot_start_have_no_warning():
    assert Format(FormatKind.ROUND_ROBIN).warnings(3) == Format(FormatKind.SINGLE).warnings(3) == []
    assert [Format(FormatKind.SWISS, 3, 5).warnings(size) for size in (0, 2, 1000)] == [[], [], []]
