import pytest

from arena.bots.models import Check
from arena.games.models import Match
from arena.jobs.models import Job, Priority
from arena.tournaments.presentation.time_estimate import estimate_time_left
from tests.site import factories
from tests.site.jobs.test_fair_share import add_jobs
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_playing_matches,
    play_match,
    start_tournament,
)


@pytest.fixture
def swiss():
    """A tournament after one of its four rounds. In each, one match takes 50 s and three 10 s."""
    tournament = start_tournament(8, format="swiss", rounds=4)
    Check.objects.update(seconds_per_game=5)
    Check.objects.filter(version__bot__name="bot1").update(seconds_per_game=45)
    for match in get_playing_matches(tournament):
        game_seconds = dict(Check.objects.values_list("pk", "seconds_per_game"))
        play_match(match)
        for pk, seconds in game_seconds.items():
            Check.objects.filter(pk=pk).update(seconds_per_game=seconds)
        Match.objects.filter(pk=match.pk).update(seconds=50 if 1 in match.fixture.seeds else 10)
    return advance_and_reload(tournament)


def test_the_estimate_is_the_work_left_even_if_the_slowest_match_ends_first(swiss):
    assert estimate_time_left(swiss).seconds_left == pytest.approx(3 * 80, rel=0.05)
    slow = next(match for match in get_playing_matches(swiss) if 1 in match.fixture.seeds)
    play_match(slow)
    Match.objects.filter(pk=slow.pk).update(seconds=50)
    assert estimate_time_left(advance_and_reload(swiss)).seconds_left == pytest.approx(
        3 * 80 - 50, rel=0.05
    )


def test_matches_that_are_predicted_too_quick_count_as_the_quick_ones_played(swiss):
    Job.objects.filter(priority=Priority.TOURNAMENT).update(seconds=0.1)
    assert estimate_time_left(swiss).seconds_left == pytest.approx(4 * 10 + 2 * 80, rel=0.05)


def test_a_running_job_counts_as_half_done(swiss):
    Job.objects.filter(priority=Priority.TOURNAMENT).update(state=Job.State.RUNNING)
    assert estimate_time_left(swiss).seconds_left == pytest.approx(80 / 2 + 2 * 80, rel=0.05)


def test_another_organisers_tournament_doubles_the_time_left(swiss):
    alone = estimate_time_left(swiss).seconds_left
    add_jobs(Priority.TOURNAMENT, 0, venue_id=0)
    assert estimate_time_left(swiss).seconds_left == pytest.approx(2 * alone, rel=0.05)


def test_with_many_workers_each_round_still_takes_as_long_as_its_slowest_match(swiss):
    factories.make_worker("large", slots=100)
    assert estimate_time_left(swiss).seconds_left == pytest.approx(3 * 50, rel=0.05)


def test_the_manage_page_and_the_api_show_the_estimate_while_the_tournament_runs(swiss, teacher):
    for url in ("/tournaments/cup/manage/", "/tournaments/cup/manage/?state=running"):
        page = teacher.get(url).text
        assert "<dt>Matches to play</dt><dd>12</dd><dd>24 games</dd>" in page
        assert "<dt>Estimated time left</dt><dd>4 minutes</dd><dd>on 1 core</dd>" in page
    dashboard = teacher.get("/api/v1/tournaments/cup/desk/").json()
    assert dashboard["seconds_left"] == pytest.approx(3 * 80, rel=0.05)
