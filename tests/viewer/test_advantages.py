"""The reason for a win, compared with the engine's score sheet."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matches.replay import verify
from matches.summary import Stats
from tests.matches.games import any_rules, play_games
from viewer.advantages import describe_advantages, split_points
from viewer.result_text import explain_result

WORDS = {"bids": " in all", "sets": " set ", "nils": " nil", "bags": " bag"}


def bid_up_to(highest):
    """Return a strategy that is random but for its highest bid, so that every cause occurs."""

    def decide(request):
        legal = request["legal"]
        choices = legal[: highest + 1] if request["type"] == "bid" else legal
        return Random(repr(request["hand"]) + repr(legal)).choice(choices)

    return decide


def price_causes(lines):
    """Ask the engine what each round would have scored without its nils, its bags and its set."""
    points = Counter(dict.fromkeys(WORDS, 0))
    for line in lines:
        without_nils = line._replace(nils=())
        exact = without_nils._replace(tricks=line.contract, counted=line.contract)
        points["bids"] += exact.points
        points["sets"] += line.contract_points - exact.points
        points["nils"] += line.points - without_nils.points
        points["bags"] += without_nils.points - line.contract_points
    return points


@settings(max_examples=25)
@given(any_rules(), st.lists(st.integers(1, 7), min_size=4, max_size=4), st.integers(0, 999))
def test_the_reason_names_the_cause_that_the_engine_prices_highest(rules, highest_bids, seed):
    strategies = [bid_up_to(highest) for highest in highest_bids[: len(rules.sides)]]
    totals, expected_totals = Stats(), Counter()
    for played in play_games(*strategies, rules=rules, rounds=4, seed=str(seed)):
        replay, game = played.replay, verify(played.replay)
        by_side = [price_causes(lines) for lines in zip(*game.sheet, strict=True)]
        totals += played.summary.stats[0]
        expected_totals.update(by_side[rules.side_of(replay.seating.index(0))])

        ranks = replay.result.ranks
        winner, second, *_ = sorted(range(len(ranks)), key=ranks.__getitem__)
        if ranks[second] > 1:
            gains = {cause: by_side[winner][cause] - by_side[second][cause] for cause in WORDS}
            largest = [WORDS[cause] for cause in WORDS if gains[cause] == max(gains.values())]
            sentences = explain_result(replay, game).split(". ")
            reason = sentences[replay.result.reason == "max_rounds"]
            assert any(word in reason.replace(",", " ") for word in largest), (reason, gains)
    assert split_points(totals) == dict(expected_totals)
    assert sum(expected_totals.values()) == totals.points


BASELINE = {"contracts": 10, "contracts_made": 9, "bid": 60, "bid_set": 6, "bags": 8}
ONE_BLIND_NIL = {"nils": 1, "nils_made": 1, "blind_nils": 1, "blind_nils_made": 1}


def make_stats(changes):
    stats = Stats(**BASELINE | changes)
    stats.points = sum(split_points(stats).values())
    return stats


@pytest.mark.parametrize(
    ("winner", "loser", "sentences"),
    [
        ({}, {"contracts_made": 6, "bid_set": 24}, ["B was set 4 times, and A was set once."]),
        ({"bid": 63}, {"bid_set": 13}, ["B was set on higher bids than A."]),
        ({"bid": 75}, {}, ["A bid 75 tricks in all, and B bid 60."]),
        ({"nils": 2, "nils_made": 2}, {}, ["A made 2 nils, and B made none."]),
        ({}, {"nils": 3, "nils_made": 1}, ["B failed 2 nils, and A failed none."]),
        (ONE_BLIND_NIL, {"nils": 1, "nils_made": 1}, ["A made 1 blind nil, and B made 1 nil."]),
        (
            ONE_BLIND_NIL | {"bid": 75},
            {},
            ["A made 1 blind nil, and B made none.", "A bid 75 tricks in all, and B bid 60."],
        ),
        ({"bid": 62}, {"bags": 21, "bag_penalties": 2}, ["B took 21 bags, and A took 8."]),
        ({"bags": 18}, {"bags": 10, "bag_penalties": 1}, ["B had more bag penalties than A."]),
        ({}, {"bags": 2}, ["A scored more points for bags than B."]),
        ({}, {}, []),
    ],
)
def test_the_reason_for_a_win_is_what_was_worth_most(winner, loser, sentences):
    assert describe_advantages("A", make_stats(winner), "B", make_stats(loser)) == sentences


def test_a_match_stored_by_the_first_release_still_has_a_reason():
    winner = Stats(points=488, contracts=10, contracts_made=9, bid=60, bags=8)
    loser = Stats(points=60, contracts=10, contracts_made=7, bid=60, bags=20)
    assert describe_advantages("A", winner, "B", loser) == [
        "B was set 3 times, and A was set once.",
        "B took 20 bags, and A took 8.",
    ]
