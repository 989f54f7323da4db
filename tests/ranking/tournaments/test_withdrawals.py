"""What a withdrawal or a disqualification does to the results."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from ranking.tournaments import Contest, Fixture, FixtureResult, Format, FormatKind
from ranking.tournaments.fixtures import make_walkover
from tests.ranking.tournaments.simulation import (
    finish,
    get_final_order,
    play_out,
    random_results,
    won_by,
)
from tests.ranking.tournaments.test_contests import FORMATS


def make_result(a, b, wins, losses):
    ranks = (1 + (losses > wins), 1 + (wins > losses))
    return (a, b), FixtureResult(ranks, (wins, losses), (100 * wins, 100 * losses), 12, (0, 0))


def test_games_against_a_disqualified_bot_count_in_no_tie_break():
    """Bot 1 had played the disqualified bot 6, and bot 2 had not."""
    results = [
        make_result(1, 6, 5, 7),
        make_result(1, 2, 6, 6),
        *(make_result(1, n, 12, 0) for n in (3, 4, 5)),
    ]
    results += [make_result(2, n, 12, 0) for n in (3, 4)]
    results += [((2, n), make_walkover((2, n), {n})) for n in (5, 6)]
    fixtures = [Fixture(str(n), 1, *result) for n, result in enumerate(results)]
    contest = Contest(Format(FormatKind.ROUND_ROBIN), 6, fixtures, withdrawn=[5], disqualified=[6])
    top = [(row.entrant, row.points, row.games_won, row.games) for row in contest.standings()[:2]]
    assert top == [(1, 4.5, 42, 48), (2, 4.5, 30, 36)]


def test_in_buchholz_a_disqualified_opponent_counts_as_a_bye_does():
    fixtures = [
        Fixture("a", 1, *make_result(1, 3, 12, 0)),
        Fixture("b", 1, (2,), FixtureResult((1,))),
    ]
    standings = Contest(Format(FormatKind.SWISS), 3, fixtures, disqualified=[3]).standings()
    assert [(row.entrant, row.points, row.tie_break) for row in standings] == [
        (1, 1, 1),
        (2, 1, 1),
        (3, 0, 0),
    ]


def test_the_others_in_a_disqualified_bots_match_keep_their_order():
    played = FixtureResult((3, 1, 2, 4), (1, 3, 2, 0), (1, 3, 2, 0), 6, (0, 0, 0, 0))
    contest = Contest(
        Format(FormatKind.SWISS, 4), 4, [Fixture("a", 1, (1, 2, 3, 4), played)], (), [2]
    )
    assert [(row.entrant, row.points) for row in contest.standings()] == [
        (3, 3),
        (1, 2),
        (4, 1),
        (2, 0),
    ]


def test_two_absent_bots_get_nothing_for_their_match():
    contest = Contest(Format(FormatKind.ROUND_ROBIN), 3, withdrawn=[1, 2])
    contest.draw()
    assert [(row.entrant, row.points, row.lost) for row in contest.standings()] == [
        (3, 2, 0), (1, 0, 2), (2, 0, 2),
    ]  # fmt: skip


@pytest.mark.parametrize("kind", FormatKind)
def test_a_leader_who_withdraws_gives_up_first_place_and_no_more(kind):
    contest = play_out(Format(kind), 4)
    contest.withdraw(1)
    assert [(row.rank, row.entrant) for row in contest.standings()[:2]] == [(1, 2), (2, 1)]


def test_a_bye_in_a_knockout_gives_no_match_points():
    standings = play_out(Format(FormatKind.SINGLE), 3).standings()
    assert [(row.entrant, row.points, row.byes) for row in standings] == [
        (1, 1, 1),
        (2, 1, 0),
        (3, 0, 0),
    ]


@settings(max_examples=60, derandomize=True)
@given(st.sampled_from(FORMATS), st.integers(4, 9), st.integers())
def test_how_a_disqualified_bot_played_does_not_change_league_standings(format, size, seed):
    contest = play_out(format, size, random_results(seed))
    leaver = random.Random(seed).randint(1, size)

    def make_it_win(fixture):
        if leaver not in fixture.entrants or len(fixture.entrants) == 1:
            return fixture
        sides = list(zip(fixture.entrants, fixture.result.ranks, strict=True))
        ranks = tuple(1 if entrant == leaver else rank + 1 for entrant, rank in sides)
        wins = tuple(99 * (entrant == leaver) for entrant in fixture.entrants)
        return replace(fixture, result=FixtureResult(ranks, wins, wins, 99, wins))

    fixtures = contest.fixtures.values()
    as_played = Contest(format, size, fixtures, disqualified=[leaver])
    otherwise = Contest(format, size, map(make_it_win, fixtures), disqualified=[leaver])
    assert as_played.league_table() == otherwise.league_table()


def test_a_redraw_keeps_the_matches_that_the_withdrawal_does_not_affect():
    contest = play_out(Format(FormatKind.SINGLE), 8)
    before = dict(contest.fixtures)
    contest.withdraw(1)
    contest.redraw(after=1)
    changed = {key: f.entrants for key, f in contest.fixtures.items() if f != before[key]}
    assert changed == {"upper-2-1": (1, 4), "upper-3-1": (4, 2)}
    assert get_final_order(finish(contest, lambda fixture: won_by(fixture, 4)))[:2] == [4, 2]


def test_a_redraw_after_a_league_gives_the_place_in_the_knockout_to_the_next_best():
    contest = play_out(Format(FormatKind.ROUND_ROBIN, top=2), 4)
    contest.withdraw(1, disqualify=True)
    contest.redraw(after=3)
    assert [fixture.entrants for fixture in contest.open()] == [(2, 3)]


@settings(max_examples=100, derandomize=True)
@given(st.sampled_from(FORMATS), st.integers(4, 10), st.integers(), st.booleans())
def test_after_a_redraw_the_withdrawn_bot_plays_in_no_later_round(format, size, seed, disqualify):
    rng = random.Random(seed)
    contest = play_out(format, size, random_results(seed))
    leaver, after = rng.randint(1, size), rng.randrange(contest.complete_rounds())
    earlier = [fixture for fixture in contest.fixtures.values() if fixture.round <= after]
    contest.withdraw(leaver, disqualify)
    contest.redraw(after)
    fixtures = finish(contest, random_results(seed + 1)).fixtures.values()
    assert [fixture for fixture in fixtures if fixture.round <= after] == earlier
    assert not any(f.result.games for f in fixtures if f.round > after and leaver in f.entrants)
    assert get_final_order(contest)[0] != leaver
    seats = [(fixture.round, entrant) for fixture in fixtures for entrant in fixture.entrants]
    assert len(seats) == len(set(seats))
