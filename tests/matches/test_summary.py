import msgspec
import pytest

from matches.summary import GameSummary, MatchStanding, Stats, board_results, standings
from tests.matches.games import failing_at, play_casually, play_games


def make_summary(ranks, scores=None, faults=(), board=1, table=0, deal_points=()):
    bots = list(range(len(ranks)))
    scores = scores or [0] * len(ranks)
    return GameSummary(board, table, bots, ranks, scores, [*faults], "target", 1, [*deal_points])


def always_bid(bid):
    return lambda request: bid if request["type"] == "bid" else play_casually(request)


def test_a_match_is_won_on_games_then_fewer_faults_then_points():
    narrow, wide = make_summary([1, 2], [500, 490]), make_summary([2, 1], [0, 500])
    lost_by_fault = make_summary([1, 2], [0, 400], faults=[(1, "crash")])
    assert standings([narrow, narrow, wide]) == [
        MatchStanding(1, 2, 0, 1000),
        MatchStanding(2, 1, 0, 1480),
    ]
    assert standings([lost_by_fault, wide]) == [
        MatchStanding(1, 1, 0, 0),
        MatchStanding(2, 1, 1, 900),
    ]
    assert [each.rank for each in standings([narrow, wide])] == [2, 1]
    assert [each.rank for each in standings([make_summary([1, 2]), make_summary([2, 1])])] == [1, 1]


@pytest.mark.parametrize(
    ("ranks", "wins"),
    [
        ([1, 1], [0, 0]),
        ([1, 3, 1], [0, 0, 0]),
        ([2, 1, 2], [0, 1, 0]),
        ([1, 2, 1, 2], [1, 0, 1, 0]),
    ],
)
def test_a_shared_first_place_is_no_win_but_partners_win_together(ranks, wins):
    assert [each.wins for each in standings([make_summary(ranks)])] == wins


def test_a_summary_follows_the_bots_and_not_the_seats():
    for played in play_games(always_bid(0), always_bid(7)):
        summary, result = played.summary, played.replay.result
        order = -1 if summary.table else 1
        nil_bidder, overbidder = summary.stats
        assert (summary.scores, summary.ranks) == (result.scores[::order], result.ranks[::order])
        assert (nil_bidder.nils, nil_bidder.contracts, nil_bidder.bags) == (4, 0, nil_bidder.tricks)
        assert (overbidder.bid, overbidder.contracts, overbidder.contracts_made) == (28, 2, 0)
        assert nil_bidder.tricks + overbidder.tricks == 26
        assert nil_bidder.decisions == overbidder.decisions == 2 * 2 * 14
        assert [points[1] for points in summary.deal_points] == [-140, -140]
        nil_points = 100 * (2 * nil_bidder.nils_made - 4)
        assert sum(points[0] for points in summary.deal_points) == nil_points - 9 * nil_bidder.bags


def test_with_a_bot_per_seat_partners_share_a_score_but_not_their_nils_or_faults():
    summary = play_games(always_bid(0), always_bid(2), always_bid(3), failing_at(20))[1].summary
    assert summary.seating == [3, 0, 1, 2]
    assert (summary.ranks, summary.faults) == ([1, 2, 1, 2], [(3, "illegal_action")])
    assert [stats.nils for stats in summary.stats[:3]] == [1, 0, 0]
    assert [stats.faults for stats in summary.stats] == [{}, {}, {}, {"illegal_action": 1}]


def test_stats_add_up_and_survive_json():
    first = Stats(games=1, ms=5, faults={"crash": 1})
    total = sum([first, Stats(games=2, points=-30, faults={"crash": 1, "flood": 2})], Stats())
    assert total == Stats(games=3, ms=5, points=-30, faults={"crash": 2, "flood": 2})
    assert first.faults == {"crash": 1}
    assert msgspec.json.decode(msgspec.json.encode(total), type=Stats) == total


def test_points_per_deal_count_only_deals_that_every_table_played_and_no_board_with_a_fault():
    clean, faulted = board_results(
        [
            make_summary([1, 2], board=2, table=0, deal_points=[[50, 50]]),
            make_summary([2, 1], board=1, table=1, deal_points=[[40, 60], [0, 10], [900, 0]]),
            make_summary([1, 2], board=2, table=1, deal_points=[[50, 50]], faults=[(1, "crash")]),
            make_summary([1, 2], board=1, table=0, deal_points=[[70, 40], [30, -10]]),
        ]
    )
    assert (clean.board, clean.ranks, clean.points) == (1, [[1, 2], [2, 1]], [10, -10])
    assert (faulted.board, faulted.points) == (2, None)


def test_with_more_sides_points_are_against_the_average_of_the_others():
    tables = [make_summary([1, 2, 3], table=table, deal_points=[[60, 30, 0]]) for table in range(3)]
    assert board_results(tables)[0].points == [45, 0, -45]
