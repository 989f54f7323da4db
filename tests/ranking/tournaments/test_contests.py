import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranking.tournaments import Contest, Decided, Format, FormatError, FormatKind
from tests.ranking.tournaments.simulation import get_matches, play_out, random_results

FORMATS = [
    Format(FormatKind.SINGLE, third_place=True),
    Format(FormatKind.DOUBLE),
    Format(FormatKind.SWISS, rounds=3, top=6, third_place=True),
    Format(FormatKind.ROUND_ROBIN, top=4),
    *(
        Format(kind, sides)
        for kind in (FormatKind.ROUND_ROBIN, FormatKind.SWISS)
        for sides in (2, 3, 4)
    ),
]


@settings(max_examples=120)
@given(st.sampled_from(FORMATS), st.integers(2, 256), st.integers(), st.sampled_from([0, 0.2, 0.9]))
def test_every_tournament_ends_whoever_leaves_and_however_results_arrive(
    format, size, seed, leaving
):
    size = max(format.sides, size % 24 if format.has_league else size)
    rng, decide = random.Random(seed), random_results(seed)
    contest = Contest(format, size)
    while not contest.is_over():
        contest.draw()
        while rng.random() < leaving:
            contest.withdraw(rng.randint(1, size), disqualify=rng.random() < 0.5)
        waiting = contest.open()
        for fixture in rng.sample(waiting, (len(waiting) + 1) // 2):
            assert contest.absent.isdisjoint(fixture.entrants)
            contest.record(fixture.key, decide(fixture))
        stored = contest.fixtures.values()
        contest = Contest(format, size, stored, contest.absent, contest.disqualified)
    standings = contest.standings()
    assert sorted(row.entrant for row in standings) == list(range(1, size + 1))
    first = {row.entrant for row in standings if row.rank == 1}
    assert first.isdisjoint(contest.absent)
    assert (standings[0].rank == 1) == (len(contest.absent) < size)
    assert {
        row.entrant for row in standings[size - len(contest.disqualified) :]
    } == contest.disqualified
    assert sum(f.result.decided == Decided.PLAY for f in get_matches(contest)) <= format.matches(
        size
    )
    seats = [(f.round, entrant) for f in contest.fixtures.values() for entrant in f.entrants]
    assert len(seats) == len(set(seats))


@pytest.mark.parametrize("format", FORMATS[:4], ids=lambda format: format.label)
def test_a_round_is_drawn_from_earlier_rounds_alone(format):
    """This lets a round's pairings be shown while its results, and later ones, are hidden."""
    fixtures = play_out(format, 11, random_results(3)).fixtures.values()
    for round in range(1, max(fixture.round for fixture in fixtures) + 1):
        drawn = Contest(format, 11, [f for f in fixtures if f.round < round]).draw()
        assert {f.entrants for f in drawn if f.round == round} == {
            f.entrants for f in fixtures if f.round == round
        }


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"kind": FormatKind.SINGLE, "sides": 3}, "these rules have 3 sides"),
        ({"kind": FormatKind.SWISS, "sides": 4, "top": 4}, "these rules have 4 sides"),
        ({"kind": FormatKind.SWISS, "rounds": 0}, "from 1 to 30 rounds"),
        ({"kind": FormatKind.ROUND_ROBIN, "rounds": 3}, "Only a Swiss"),
        ({"kind": FormatKind.SINGLE, "top": 4}, "Only a round robin or a Swiss"),
        ({"kind": FormatKind.SWISS, "top": 1}, "From 2 to 256"),
        ({"kind": FormatKind.DOUBLE, "third_place": True}, "third place"),
        ({"kind": FormatKind.SWISS, "third_place": True}, "third place"),
    ],
)
def test_a_format_that_cannot_be_played_is_refused_with_the_reason(options, reason):
    with pytest.raises(FormatError, match=reason):
        Format(**options)


@pytest.mark.parametrize(("sides", "size", "reason"), [(4, 3, "at least 4"), (2, 257, "most 256")])
def test_too_few_or_too_many_entrants_are_refused(sides, size, reason):
    with pytest.raises(FormatError, match=reason):
        Contest(Format(FormatKind.SWISS, sides), size)
