from benchmarks.duel import draw_duels, get_values
from benchmarks.duel_pools import play_equal_bots


def test_a_short_benchmark_agrees_with_the_duel_and_rarely_tells_equal_bots_apart():
    pool = play_equal_bots("rulebook, 1% random, three sides", range(1, 7))
    leads = [lead for bot in range(3) for lead in get_values(pool, "points", bot)]
    assert len(set(leads)) > 3
    verdicts = [verdict for _, verdict in draw_duels(leads, "points", duels=100)]
    assert verdicts.count("undecided") >= 95
    stronger = draw_duels([lead + 20 for lead in leads], "points", duels=10)
    assert {verdict for _, verdict in stronger} == {"stronger"}
