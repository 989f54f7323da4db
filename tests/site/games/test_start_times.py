"""A bot that is slow to load gets longer jobs."""

import random

import pytest

from arena.bots.models import Check
from arena.games import game_times, lifecycle, start_times
from arena.jobs.models import Job
from arena.ladders.models import Entry
from arena.ladders.tasks import advance_ladders
from tests.site import factories
from tests.site.ladders.ladder_helpers import add_bot, get_unfinished_matches, open_ladder

pytestmark = pytest.mark.django_db


@pytest.fixture
def bots():
    return [factories.make_bot("model"), factories.make_bot("quick")]


def set_times(name, start, game):
    Check.objects.filter(version__bot__name=name).update(
        seconds_to_start=start, seconds_per_game=game
    )


def get_job_boards(match):
    jobs = lifecycle.get_jobs(match).order_by("pk")
    return [range(job.details["first"], job.details["last"] + 1) for job in jobs]


def test_starting_takes_at_most_a_tenth_of_any_job_unless_the_match_is_too_short(bots):
    rng = random.Random(1)
    for _ in range(40):
        start, game, boards = rng.uniform(0.25, 8), rng.uniform(0.3, 5), rng.randint(1, 1500)
        set_times("model", start, game)
        set_times("quick", 0.05, game)
        jobs = get_job_boards(factories.make_match(*bots, boards=boards))
        assert [board for job in jobs for board in job] == list(range(1, boards + 1))
        # The model has two seats at each of two tables, and a board is two games.
        shares = [4 * start / (4 * start + len(job) * 2 * game) for job in jobs]
        assert max(shares) <= 0.1 or len(jobs) == 1
        assert min(shares) > 0.04


def test_a_job_stays_within_a_size_that_a_result_may_have(bots):
    set_times("model", 10, 0.001)
    set_times("quick", 0, 0.001)
    jobs = get_job_boards(factories.make_match(*bots, boards=3 * start_times.MAX_BOARDS))
    assert [len(job) for job in jobs] == [start_times.MAX_BOARDS] * 3


@pytest.mark.parametrize("start_seconds", [4, 8])
def test_the_time_spent_starting_does_not_make_a_bot_look_slow_to_play(bots, start_seconds):
    set_times("model", 2, 0.1)
    match = factories.make_match(*bots, rules=factories.Rules(), boards=10)
    versions = [bot.live_version for bot in bots]
    game_times.update_game_seconds(match, versions, 10, start_seconds + 2)
    assert {check.seconds_per_game for check in Check.objects.all()} == {0.1}


def test_a_ladder_places_a_slow_loader_quickly_and_then_gives_it_long_matches():
    ladder = open_ladder(house=["house:rulebook"])
    add_bot(ladder, "model")
    set_times("model", 1, 0.1)
    factories.make_worker()
    advance_ladders()
    placement, *routine = get_unfinished_matches()
    assert not Entry.objects.filter(needs_placement=True).exists()
    assert (placement.boards, {match.boards for match in routine}) == (2, {180})
    assert Job.objects.count() == 1 + len(routine)
