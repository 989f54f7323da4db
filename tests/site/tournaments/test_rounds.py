"""Playing a tournament from round to round."""

from datetime import timedelta

import pytest
from django.utils import timezone

from arena.accounts.models import Notice
from arena.bots.models import Check
from arena.games import lifecycle, match_report
from arena.games.models import Match
from arena.jobs.models import Job
from arena.tournaments.presentation.dashboard import build_dashboard
from arena.tournaments.services import match_queue, rounds
from arena.tournaments.services.start import request_start
from spades import Rules
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_entry,
    get_playing_matches,
    get_ranking,
    open_tournament,
    play_match,
    play_round,
    play_to_end,
    start_tournament,
)


@pytest.mark.parametrize(
    ("options", "matches"),
    [
        ({"format": "single-elimination", "third_place": True}, 5),
        ({"format": "double-elimination"}, 8),
        pytest.param({"format": "round-robin"}, 10, marks=pytest.mark.slow),
        ({"format": "swiss", "top": 2}, 7),
        ({"format": "swiss", "rules": Rules(table="three", max_rounds=1)}, 3),
        ({"format": "round-robin", "rules": Rules(table="solo", max_rounds=1)}, 5),
    ],
    ids=lambda value: value["format"] if isinstance(value, dict) else value,
)
def test_every_format_runs_itself_to_a_winner(options, matches):
    tournament = play_to_end(start_tournament(5, **options))
    assert tournament.state == "finished"
    assert get_entry(tournament, 1).rank == 1
    assert Match.objects.filter(state="finished", tallied=True).count() == matches
    assert tournament.progress.played_matches == matches
    assert Notice.objects.filter(text__contains="has finished").count() == 5


def test_a_tied_knockout_match_gets_more_boards_and_then_goes_to_the_better_seed():
    tournament = start_tournament(2)
    boards = []
    while matches := get_playing_matches(tournament):
        boards.append(matches[0].boards)
        tournament = play_round(tournament, lambda seeds: None)
    assert boards == [1, 3, 5, 7]
    assert tournament.fixtures.get().result["decided"] == "seed"
    assert get_ranking(tournament) == [1, 2]


def test_a_fault_loses_the_game():
    tournament = start_tournament(2)
    factories.play_match(
        get_playing_matches(tournament)[0],
        strategies=[factories.crashing_strategy, factories.reckless_strategy],
    )
    tournament = advance_and_reload(tournament)
    assert [(row.entrant, row.faults) for row in tournament.progress.standings] == [
        (2, 0),
        (1, 2),
    ]


def test_a_round_robin_keeps_only_two_rounds_in_the_queue():
    tournament = start_tournament(8, format="round-robin")
    assert {match.label for match in get_playing_matches(tournament)} == {"Round 1", "Round 2"}
    assert build_dashboard(tournament).estimate.matches_left == 28
    assert build_dashboard(play_round(tournament)).estimate.matches_left == 20


def test_a_match_that_is_cancelled_after_its_last_board_names_no_winner():
    [match] = get_playing_matches(start_tournament(2))
    play_match(match)
    assert lifecycle.cancel_match(match, "Called off.")
    assert match_report.describe_outcome(match) is None


def test_a_round_robin_queues_its_slowest_matches_first_and_only_up_to_its_backlog(monkeypatch):
    monkeypatch.setattr(match_queue, "BACKLOG_JOBS", 2)
    monkeypatch.setattr(match_queue, "BACKLOG_JOBS_PER_SLOT", 1)
    tournament = open_tournament(6, format="round-robin")
    Check.objects.filter(version__bot__name="bot3").update(seconds_per_game=2)
    request_start(tournament, tournament.creator)
    tournament = advance_and_reload(tournament)
    assert [match.fixture.seeds for match in get_playing_matches(tournament)] == [[3, 4], [1, 6]]
    while get_playing_matches(tournament):
        assert Job.objects.count() <= 2
        tournament = play_round(tournament)
    assert (tournament.state, tournament.progress.played_matches) == ("finished", 15)


def test_a_long_league_batches_results_but_draws_as_soon_as_a_round_ends(monkeypatch):
    monkeypatch.setattr(rounds, "FIXTURES_PER_SECOND_OF_DELAY", 0.01)
    tournament = play_round(start_tournament(8, format="round-robin"))
    first, *rest = get_playing_matches(tournament)[:4]
    play_match(first)
    assert advance_and_reload(tournament).progress.played_matches == 8
    Match.objects.filter(pk=first.pk).update(finished_at=timezone.now() - timedelta(hours=1))
    assert advance_and_reload(tournament).progress.played_matches == 9
    for match in rest:
        play_match(match)
    assert {match.label for match in get_playing_matches(advance_and_reload(tournament))} == {
        "Round 4",
        "Round 5",
    }
