from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranking.tournaments import Contest, Fixture, FixtureResult, Format, FormatKind, round_robin
from tests.ranking.tournaments.simulation import (
    enumerate_rounds,
    favourite_wins,
    get_final_order,
    get_matches,
    play_out,
    random_results,
    won_by,
)


def count_meetings(pairings):
    return Counter(pair for pairing in pairings for pair in combinations(sorted(pairing), 2))


@pytest.mark.parametrize("sides", [2, 3, 4])
def test_in_a_round_robin_all_meet_and_all_play_equally_often(sides):
    for size in [*range(sides, 41), 127, 200, 255, 256]:
        rounds = round_robin.schedule(size, sides)
        pairings = [pairing for round in rounds for pairing in round]
        met = count_meetings(pairings)
        assert len(met) == size * (size - 1) // 2
        assert {len(set(pairing)) for pairing in pairings} == {sides}
        assert len(set(Counter(e for pairing in pairings for e in pairing).values())) == 1
        for round in rounds:
            assert len({entrant for pairing in round for entrant in pairing}) == sides * len(round)
        if sides == 2:
            assert set(met.values()) == {1}
        elif size > 100:
            assert met.total() < 1.3 * len(met)


def count_repeats(pairings, earlier):
    second_byes = [pairing for pairing in pairings if len(pairing) == 1 and pairing in earlier]
    return len(count_meetings(pairings).keys() & count_meetings(earlier).keys()) + len(second_byes)


@given(st.integers(2, 4), st.integers(4, 10), st.integers())
def test_swiss_repeats_a_meeting_or_a_bye_only_when_nothing_else_is_possible(sides, size, seed):
    rounds = size if sides == 2 else 4
    contest = play_out(Format(FormatKind.SWISS, sides, rounds), size, random_results(seed))
    earlier = []
    for round in range(1, rounds + 1):
        pairings = [f.entrants for f in contest.fixtures.values() if f.round == round]
        assert sorted(e for pairing in pairings for e in pairing) == list(range(1, size + 1))
        if count_repeats(pairings, earlier):
            others = enumerate_rounds(list(range(1, size + 1)), sides, size % sides)
            assert all(count_repeats(other, earlier) for other in others)
        earlier += pairings


@pytest.mark.parametrize(
    ("sides", "size"),
    [
        (2, 31),
        pytest.param(2, 100, marks=pytest.mark.slow),
        pytest.param(2, 255, marks=pytest.mark.slow),
        (3, 256),
        (4, 255),
    ],
)
def test_a_large_swiss_has_no_rematch_and_no_second_bye(sides, size):
    format = Format(FormatKind.SWISS, sides)
    contest = play_out(format, size, random_results(size))
    pairings = [fixture.entrants for fixture in contest.fixtures.values()]
    assert set(count_meetings(pairings).values()) == {1}
    assert max(row.byes for row in contest.standings()) <= 1
    assert len(get_matches(contest)) == format.matches(size)


def test_swiss_opens_with_the_upper_half_against_the_lower_and_a_bye_for_the_last():
    pairings = [fixture.entrants for fixture in Contest(Format(FormatKind.SWISS), 9).draw()]
    assert pairings == [(1, 5), (2, 6), (3, 7), (4, 8), (9,)]


def test_swiss_pairs_within_score_groups_so_that_one_of_32_is_unbeaten_after_five_rounds():
    contest = play_out(Format(FormatKind.SWISS), 32)
    points = Counter(row.points for row in contest.standings())
    assert points == {5: 1, 4: 5, 3: 10, 2: 10, 1: 5, 0: 1}


def test_the_top_seeds_begin_in_different_matches():
    pairings = [fixture.entrants for fixture in Contest(Format(FormatKind.SWISS, 3), 7).draw()]
    assert pairings == [(1, 3, 5), (2, 4, 6), (7,)]


def make_league(kind, size, *results, sides=2):
    fixtures = [Fixture(str(n), 1, *result) for n, result in enumerate(results)]
    return Contest(Format(kind, sides), size, fixtures)


def beat(winner, loser, wins=(2, 0), scores=(1000, 500)):
    return (winner, loser), FixtureResult((1, 2), wins, scores, sum(wins), (0, 0))


def test_a_round_robin_tie_goes_to_whoever_won_their_meeting():
    results = [beat(2, 1, (3, 2)), beat(1, 3), beat(1, 4), beat(2, 3, (3, 2)), beat(4, 2)]
    assert get_final_order(make_league(FormatKind.ROUND_ROBIN, 4, *results, beat(3, 4))) == [
        2,
        1,
        3,
        4,
    ]


def test_a_circle_of_wins_goes_to_games_then_margin_then_seed():
    def circle(**options):
        return get_final_order(
            make_league(FormatKind.ROUND_ROBIN, 3, beat(1, 2, **options), beat(2, 3), beat(3, 1))
        )

    assert circle(wins=(3, 2)) == [2, 3, 1]
    assert circle(scores=(1000, 900)) == [2, 3, 1]
    assert circle() == [1, 2, 3]


def test_a_swiss_tie_goes_to_whoever_met_stronger_opponents():
    contest = make_league(FormatKind.SWISS, 5, beat(1, 5), beat(2, 3), beat(3, 4))
    assert [(row.entrant, row.tie_break) for row in contest.standings()][:3] == [
        (2, 1),
        (3, 1),
        (1, 0),
    ]


def test_a_match_gives_a_match_point_for_each_bot_beaten_and_half_for_a_tie():
    contest = make_league(FormatKind.SWISS, 4, ((1, 2, 3, 4), FixtureResult((4, 2, 2, 1))), sides=4)
    assert [(row.entrant, row.points) for row in contest.standings()] == [
        (4, 3), (2, 1.5), (3, 1.5), (1, 0),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("disqualify", "points"),
    [(False, [(2, 3), (1, 2), (3, 1), (4, 0)]), (True, [(2, 3), (3, 2), (4, 1), (1, 0)])],
)
def test_results_stand_after_a_withdrawal_but_not_after_a_disqualification(disqualify, points):
    contest = Contest(Format(FormatKind.ROUND_ROBIN), 4)
    for fixture in contest.draw():
        contest.record(fixture.key, favourite_wins(fixture))
    contest.withdraw(1, disqualify)
    for fixture in contest.draw():
        if fixture.result is None:
            contest.record(fixture.key, won_by(fixture, min(fixture.entrants)))
    assert [(row.entrant, row.points) for row in contest.standings()] == points
