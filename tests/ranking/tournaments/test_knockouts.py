from collections import Counter

import pytest

from ranking.tournaments import (
    MAX_ENTRANTS,
    Contest,
    Decided,
    FixtureResult,
    Format,
    FormatKind,
    extra_boards,
)
from tests.ranking.tournaments.simulation import (
    get_final_order,
    get_matches,
    play_out,
    random_results,
    won_by,
)

SINGLE, DOUBLE = Format(FormatKind.SINGLE), Format(FormatKind.DOUBLE)
EVERY_SIZE = range(2, MAX_ENTRANTS + 1)


def count_losses(contest):
    return Counter(e for f in get_matches(contest) for e in f.entrants if e != f.winner)


def test_at_every_size_the_top_seeds_get_the_byes_and_meet_as_late_as_possible():
    for size in EVERY_SIZE:
        contest = play_out(SINGLE, size)
        depth = (size - 1).bit_length()
        byes = [f.entrants[0] for f in contest.fixtures.values() if len(f.entrants) == 1]
        assert sorted(byes) == list(range(1, 2**depth - size + 1))
        for fixture in get_matches(contest):
            assert sum(fixture.entrants) == 2 ** (depth - fixture.round + 1) + 1
        assert len(get_matches(contest)) == SINGLE.matches(size) == size - 1


@pytest.mark.parametrize(
    "sizes", [EVERY_SIZE[:64], pytest.param(EVERY_SIZE[64:], marks=pytest.mark.slow)], ids=str
)
def test_double_elimination_ends_with_all_but_one_beaten_twice(sizes):
    for size in sizes:
        contest = play_out(DOUBLE, size, random_results(size))
        champion, *others = get_final_order(contest)
        beaten = count_losses(contest)
        assert beaten[champion] <= 1
        assert {beaten[entrant] for entrant in others} == {2}
        assert [row.rank for row in contest.standings()][:4] == [1, 2, 3, 4][:size]
        assert len(contest.round_titles()) == max(f.round for f in get_matches(contest))


def test_the_final_is_played_again_only_if_the_lower_bracket_wins_it():
    assert play_out(DOUBLE, 4).round_titles()[-1] == "Grand final"
    upset = play_out(DOUBLE, 4, lambda f: won_by(f, 2 if f.round >= 4 else min(f.entrants)))
    assert upset.round_titles()[-2:] == ["Grand final", "Deciding final"]
    assert get_final_order(upset) == [2, 1, 3, 4]
    assert len(get_matches(upset)) == DOUBLE.matches(4)


@pytest.mark.parametrize("size", [8, 16, 64])
def test_the_first_to_drop_into_the_lower_bracket_meet_new_opponents(size):
    early = [f for f in get_matches(play_out(DOUBLE, size, random_results(1))) if f.round <= 3]
    assert len({frozenset(f.entrants) for f in early}) == len(early)


def test_entrants_eliminated_together_share_a_rank_unless_they_play_for_third():
    ranks = [row.rank for row in play_out(SINGLE, 8).standings()]
    assert ranks == [1, 2, 3, 3, 5, 5, 5, 5]
    contest = play_out(
        Format(FormatKind.SINGLE, third_place=True),
        8,
        lambda f: won_by(f, 4 if set(f.entrants) == {3, 4} else min(f.entrants)),
    )
    assert [(row.rank, row.entrant) for row in contest.standings()][:5] == [
        (1, 1), (2, 2), (3, 4), (4, 3), (5, 5),
    ]  # fmt: skip


@pytest.mark.parametrize("size", [2, 3])
def test_with_fewer_than_four_there_is_nobody_to_play_for_third(size):
    contest = play_out(Format(FormatKind.SINGLE, third_place=True), size)
    assert len(get_matches(contest)) == size - 1
    assert [row.rank for row in contest.standings()] == [1, 2, 3][:size]


def test_a_tied_match_gets_extra_boards_up_to_a_limit():
    assert [extra_boards(5, played) for played in (5, 7, 9, 11)] == [2, 2, 2, 0]


def test_a_match_that_stays_tied_goes_to_the_better_seed():
    contest = play_out(
        DOUBLE, 6, lambda fixture: FixtureResult((1, 1), (1, 1), (900, 900), 2, (0, 0))
    )
    for fixture in get_matches(contest):
        assert (fixture.winner, fixture.result.decided) == (min(fixture.entrants), Decided.SEED)


def test_after_a_league_the_better_seed_is_the_better_placed():
    def decide(fixture):
        return (
            won_by(fixture, max(fixture.entrants)) if fixture.round <= 5 else FixtureResult((1, 1))
        )

    contest = play_out(Format(FormatKind.ROUND_ROBIN, top=3), 6, decide)
    assert contest.knockout().field == [6, 5, 4]
    assert get_final_order(contest) == [6, 5, 4, 3, 2, 1]


def test_a_disqualification_does_not_redraw_a_knockout_that_has_begun():
    contest = play_out(Format(FormatKind.SWISS, top=4), 9)
    field = contest.knockout().field
    contest.withdraw(field[0], disqualify=True)
    assert contest.knockout().field == field
    assert get_final_order(contest)[0] == field[1]
    assert get_final_order(contest)[-1] == field[0]


def test_a_result_is_locked_once_the_next_match_is_drawn_from_it():
    contest = Contest(SINGLE, 4)
    first, second = contest.draw()
    contest.record(first.key, won_by(first, 1))
    assert contest.draw() == []
    assert contest.locked_keys() == set()
    contest.record(second.key, won_by(second, 2))
    contest.draw()
    assert contest.locked_keys() == {first.key, second.key}


def test_when_both_finalists_are_disqualified_the_better_semi_finalist_alone_wins():
    contest = play_out(SINGLE, 4)
    for finalist in (1, 2):
        contest.withdraw(finalist, disqualify=True)
    assert [(row.entrant, row.rank) for row in contest.standings()] == [
        (3, 1),
        (4, 2),
        (1, 3),
        (2, 3),
    ]
