import pytest

from spades.match_scoring import MatchTotals, WonOn, find_deciding_total, rank_totals


@pytest.mark.parametrize(
    ("rows", "ranks", "won_on"),
    [
        ([(3, 2, -50), (1, 0, 900)], [1, 2], WonOn.GAMES),
        ([(2, 1, 900), (2, 0, -50)], [2, 1], WonOn.FAULTS),
        ([(2, 1, 500), (2, 1, 501)], [2, 1], WonOn.POINTS),
        ([(2, 1, 500), (2, 1, 500)], [1, 1], None),
        ([(0, 0, 0), (2, 0, 10), (2, 0, 20)], [3, 2, 1], WonOn.POINTS),
        ([(1, 0, 0), (2, 0, 0), (1, 0, 0)], [2, 1, 2], WonOn.GAMES),
    ],
)
def test_games_count_first_then_faults_then_points(rows, ranks, won_on):
    totals = [MatchTotals(*row) for row in rows]
    assert (rank_totals(totals), find_deciding_total(totals)) == (ranks, won_on)
