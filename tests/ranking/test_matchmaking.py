from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.ratings import placement
from ranking.matchmaking import (
    MATCHES_PER_TURN,
    Contender,
    Matchmaker,
    find_unsettled,
    lineup_for,
    next_pairing,
)
from ranking.rating import UNPLAYED_RATING, Rating

RULEBOOK = Contender(0, Rating(1500, 0, 0, 1000), anchor=True)


def make_contender(number, elo, error=5, boards=100, owner=None):
    return Contender(number, Rating(elo, None, error, boards), frozenset([owner or number]))


def choose_subject(contenders, recent_matches=None):
    pairing = next_pairing([RULEBOOK, *contenders], 2, recent_matches or {}, Random(0))
    return pairing and pairing.lineup[0].id


def test_new_versions_come_first_and_then_neighbours_with_close_ratings():
    alone, close, closer = (
        make_contender(1, 1900, error=30),
        make_contender(2, 1700, error=15),
        make_contender(3, 1710),
    )
    assert (
        choose_subject([alone, close, closer, Contender(4, UNPLAYED_RATING, frozenset([4]))]) == 4
    )
    assert choose_subject([alone, close, closer]) == 2
    assert choose_subject([alone, closer]) == 1


def test_a_settled_ladder_needs_no_match_even_with_a_bot_that_loses_everything():
    assert (
        choose_subject(
            [
                make_contender(1, 1700),
                make_contender(2, 1701),
                make_contender(3, 200, error=400, boards=150),
            ]
        )
        is None
    )


def test_pending_boards_count_as_played():
    busy = make_contender(1, 1700, error=25)
    assert choose_subject([busy]) == 1
    busy.pending = 100
    assert choose_subject([busy]) is None


def test_an_owner_who_has_had_a_turn_waits_only_if_others_need_matches():
    new, old = make_contender(1, 1500, error=300, boards=2), make_contender(2, 1800, error=25)
    assert choose_subject([new, old], {1: MATCHES_PER_TURN - 1}) == 1
    assert choose_subject([new, old], {1: MATCHES_PER_TURN}) == 2
    assert choose_subject([new], {1: 100 * MATCHES_PER_TURN}) == 1


def test_opponents_are_mostly_close_rarely_same_owner_and_sometimes_the_anchor():
    subject, random = make_contender(1, 2200), Random(0)
    others = [
        RULEBOOK,
        subject,
        make_contender(2, 2250),
        make_contender(3, 2150),
        make_contender(4, 1850),
        make_contender(5, 2250, owner=1),
    ]
    met = Counter(lineup_for(subject, others, 2, random)[1].id for _ in range(1000))
    assert 70 < met[0] < 130 and min(met[2], met[3]) > 350 and met[4] < 20 and met[5] < 80
    assert met[1] == 0


@given(st.lists(st.frozensets(st.integers(1, 4), min_size=1), min_size=1, max_size=6), st.randoms())
def test_with_more_than_two_sides_no_owner_has_two_bots_at_the_table(owners, random):
    contenders = [Contender(n, UNPLAYED_RATING, each) for n, each in enumerate(owners, 1)]
    for sides in (3, 4):
        lineup = lineup_for(contenders[0], [RULEBOOK, *contenders], sides, random)
        seated = [owner for contender in lineup for owner in contender.owners]
        assert len(lineup) == sides and len(seated) == len(set(seated))


def test_a_bot_with_nobody_to_play_gets_no_match():
    assert next_pairing([make_contender(1, 1500, boards=0)], 2, {}, Random(0)) is None


@pytest.mark.slow
def test_a_new_bot_is_placed_nearly_as_quickly_as_by_an_oracle():
    games = placement(4)
    assert games["matchmaking"] <= 1.3 * games["oracle"]


@pytest.mark.parametrize("seed", range(4))
def test_a_long_run_of_pairings_always_serves_the_most_urgent_and_ends(seed):
    random, recent_matches = Random(seed), Counter()
    contenders = [replace(RULEBOOK)] + [
        make_contender(
            n, random.gauss(1500, 200), random.uniform(5, 80), random.randrange(200), 1 + n % 5
        )
        for n in range(1, 20)
    ]
    matchmaker = Matchmaker(contenders, 2 + seed % 3, recent_matches, random)
    while pairing := matchmaker.next_pairing():
        waiting = [
            (recent_matches[min(contender.owners)] // MATCHES_PER_TURN, -gain)
            for contender, gain in find_unsettled(contenders)
        ]
        assert (pairing.turn, -pairing.gain) == min(waiting)
        matchmaker.add_pending_boards(pairing.lineup, 12)
        recent_matches[min(pairing.lineup[0].owners)] += 1
    assert recent_matches.total() > 20 and not list(find_unsettled(contenders))


def test_under_a_time_limit_slow_bots_wait_for_the_others_and_then_meet_quick_ones():
    contenders = [make_contender(n, 1500, error=100, boards=0) for n in range(1, 7)]
    for contender in contenders:
        contender.seconds = 5 if contender.id <= 3 else 0.1
    matchmaker, slow_seats = Matchmaker(contenders, 2, {}, Random(0), max_seconds=1), []
    while pairing := matchmaker.next_pairing():
        matchmaker.add_pending_boards(pairing.lineup, 6)
        slow_seats.append(sum(each.seconds > 1 for each in pairing.lineup))
    assert slow_seats == sorted(slow_seats) and set(slow_seats) == {0, 1}
