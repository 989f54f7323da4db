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


def bot(number, elo, doubt=5, boards=100, owner=None):
    return Contender(number, Rating(elo, None, doubt, boards), frozenset([owner or number]))


def subject(contenders, had=None):
    pairing = next_pairing([RULEBOOK, *contenders], 2, had or {}, Random(0))
    return pairing and pairing.lineup[0].id


def test_new_versions_come_first_and_then_neighbours_whose_order_is_unsure():
    alone, close, closer = bot(1, 1900, doubt=30), bot(2, 1700, doubt=15), bot(3, 1710)
    assert subject([alone, close, closer, Contender(4, UNPLAYED_RATING, frozenset([4]))]) == 4
    assert subject([alone, close, closer]) == 2
    assert subject([alone, closer]) == 1


def test_a_settled_ladder_rests_even_with_a_bot_that_loses_everything():
    assert subject([bot(1, 1700), bot(2, 1701), bot(3, 200, doubt=400, boards=150)]) is None


def test_boards_under_way_count_as_played():
    busy = bot(1, 1700, doubt=25)
    assert subject([busy]) == 1
    busy.pending = 100
    assert subject([busy]) is None


def test_an_owner_who_has_had_a_turn_waits_for_the_others_but_not_for_nobody():
    new, old = bot(1, 1500, doubt=300, boards=2), bot(2, 1800, doubt=25)
    assert subject([new, old], {1: MATCHES_PER_TURN - 1}) == 1
    assert subject([new, old], {1: MATCHES_PER_TURN}) == 2
    assert subject([new], {1: 100 * MATCHES_PER_TURN}) == 1


def test_opponents_are_mostly_near_seldom_ones_own_and_one_time_in_ten_the_anchor():
    me, random = bot(1, 2200), Random(0)
    others = [RULEBOOK, me, bot(2, 2250), bot(3, 2150), bot(4, 1850), bot(5, 2250, owner=1)]
    met = Counter(lineup_for(me, others, 2, random)[1].id for _ in range(1000))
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
    assert next_pairing([bot(1, 1500, boards=0)], 2, {}, Random(0)) is None


def test_a_new_bot_is_placed_nearly_as_quickly_as_by_an_oracle():
    games = placement(trials=4)
    assert games["matchmaking"] <= 1.3 * games["oracle"]


@pytest.mark.parametrize("seed", range(4))
def test_a_long_run_of_pairings_always_serves_the_most_urgent_and_ends(seed):
    random, had = Random(seed), Counter()
    contenders = [replace(RULEBOOK)] + [
        bot(n, random.gauss(1500, 200), random.uniform(5, 80), random.randrange(200), 1 + n % 5)
        for n in range(1, 20)
    ]
    matchmaker = Matchmaker(contenders, 2 + seed % 3, had, random)
    while pairing := matchmaker.next_pairing():
        waiting = [
            (had[min(c.owners)] // MATCHES_PER_TURN, -gain)
            for c, gain in find_unsettled(contenders)
        ]
        assert (pairing.turn, -pairing.gain) == min(waiting)
        matchmaker.add_pending_boards(pairing.lineup, 12)
        had[min(pairing.lineup[0].owners)] += 1
    assert had.total() > 20 and not list(find_unsettled(contenders))


def test_under_a_time_limit_slow_bots_wait_for_the_others_and_then_meet_quick_ones():
    contenders = [bot(n, 1500, doubt=100, boards=0) for n in range(1, 7)]
    for contender in contenders:
        contender.seconds = 5 if contender.id <= 3 else 0.1
    matchmaker, slow_seats = Matchmaker(contenders, 2, {}, Random(0), max_seconds=1), []
    while pairing := matchmaker.next_pairing():
        matchmaker.add_pending_boards(pairing.lineup, 6)
        slow_seats.append(sum(each.seconds > 1 for each in pairing.lineup))
    assert slow_seats == sorted(slow_seats) and set(slow_seats) == {0, 1}
