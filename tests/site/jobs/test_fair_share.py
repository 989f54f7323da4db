"""Who is served first, and what share of the workers' time each kind of work gets."""

import io
from collections import Counter

import msgspec
import pytest

from arena.bots.models import Check
from arena.games import lifecycle
from arena.games.models import Match, Venue
from arena.jobs import fair_share, leases, queue
from arena.jobs.handlers import JobResult
from arena.jobs.models import Job, Priority
from matches.clock import Clock
from matches.worker.protocol import BuildReport
from tests.site import factories
from tests.site.jobs.helpers import add_job, claim_all

pytestmark = pytest.mark.django_db


def add_jobs(priority, user_id=1, count=1, seconds=1, venue_id=1):
    fields = {
        "needs": ["python"],
        "house_only": False,
        "priority": priority,
        "account_user_id": user_id,
    }
    Job.objects.bulk_create(
        queue.build_job("play", 0, seconds=seconds, venue_id=venue_id, **fields)
        for _ in range(count)
    )


def measure_shares(job_count, actual_seconds=lambda job: job.seconds):
    """Claim this many jobs, and return each account's share of their total time."""
    worker, seconds = factories.make_worker(), Counter()
    for _ in range(job_count):
        job = leases.claim(worker)
        fair_share.adjust_charge(job.account, actual_seconds(job) - job.seconds)
        seconds[job.account] += actual_seconds(job)
    return {account: part / seconds.total() for account, part in seconds.items()}


def test_uploads_go_before_everything():
    for priority in reversed(Priority):
        add_job(priority, priority=priority)
    assert claim_all(factories.make_worker())[0] == Priority.UPLOAD


def test_a_tournament_gets_its_share_however_many_people_have_other_work():
    for user in range(200):
        add_jobs(Priority.PLACEMENT, user)
        add_jobs(Priority.CHALLENGE, user)
        add_jobs(Priority.ROUTINE, user)
    add_jobs(Priority.TOURNAMENT, count=200)
    shares = measure_shares(200)
    assert shares["tournaments/user:1/venue:1"] == pytest.approx(0.9, abs=0.02)
    assert shares["other/ladders"] == pytest.approx(0.0125, abs=0.005)


def test_shares_are_of_time_and_not_of_jobs():
    add_jobs(Priority.TOURNAMENT, count=300, seconds=1)
    add_jobs(Priority.ROUTINE, count=300, seconds=6)
    assert measure_shares(300)["other/ladders"] == pytest.approx(5 / 95, abs=0.02)


def test_bots_that_are_slower_than_expected_win_no_more_time():
    add_jobs(Priority.TOURNAMENT, 1, count=100)
    add_jobs(Priority.TOURNAMENT, 2, count=100)
    shares = measure_shares(100, lambda job: 9 if "user:1" in job.account else 1)
    assert shares["tournaments/user:1/venue:1"] == pytest.approx(0.5, abs=0.05)


def test_many_tournaments_of_one_organiser_share_one_organisers_time():
    for venue in (1, 2, 3):
        add_jobs(Priority.TOURNAMENT, 1, count=30, venue_id=venue)
    add_jobs(Priority.TOURNAMENT, 2, count=40, venue_id=4)
    assert sorted(measure_shares(60).values()) == pytest.approx(
        [1 / 6, 1 / 6, 1 / 6, 1 / 2], abs=0.02
    )


@pytest.mark.parametrize(
    ("earlier", "account", "share"),
    [
        (Priority.TOURNAMENT, "tournaments/user:1/venue:1", 0.5),
        (Priority.ROUTINE, "other/ladders", 0.06),
    ],
)
def test_a_new_tournament_does_not_stop_work_that_has_been_running_alone(earlier, account, share):
    add_jobs(earlier, count=100)
    measure_shares(50)
    add_jobs(Priority.TOURNAMENT, 2, count=50, venue_id=2)
    assert measure_shares(24)[account] == pytest.approx(share, abs=0.05)


def test_a_new_version_is_placed_soon_during_a_tournament_and_a_backlog():
    rival, worker = factories.make_bot("house:rival"), factories.make_worker()

    def queue_placement(name):
        bot = factories.make_bot(name)
        return factories.make_match(
            bot,
            rival,
            account_user_id=factories.make_user(bot.name).pk,
            priority=Priority.PLACEMENT,
        )

    for number in range(30):
        queue_placement(f"earlier{number}")
    add_jobs(Priority.TOURNAMENT, count=50)
    measure_shares(10)
    newest = queue_placement("newest")
    assert newest.pk in [leases.claim(worker).subject for _ in range(5)]


def test_a_round_begins_with_its_slowest_match_and_before_the_next_round():
    quick, middling, slow = (factories.make_bot(name).live_version for name in ("a", "b", "c"))
    Check.objects.filter(version=middling).update(seconds_per_game=1)
    Check.objects.filter(version=slow).update(seconds_per_game=9)
    pairs = [(2, slow), (1, quick), (1, slow), (1, middling)]
    specs = [lifecycle.MatchSpec([quick, bot], 1, None, round=round) for round, bot in pairs]
    venue = Venue.objects.create(name="Cup", url="/")
    matches = lifecycle.create_matches(
        Match.Kind.TOURNAMENT, specs, factories.ONE_ROUND, Clock(), venue=venue
    )
    assert not lifecycle.is_tournament_running()
    assert claim_all(factories.make_worker()) == [matches[index].pk for index in (2, 3, 1, 0)]
    assert lifecycle.is_tournament_running()


def run_builds_and_checks():
    """Complete the builds and checks one at a time, and yield each bot's name after its check."""
    worker, names = factories.make_worker(), []
    while job := leases.claim(worker):
        body = msgspec.json.encode(BuildReport(True, "", False)) + b"\npackage"
        if job.kind == "check":
            body = msgspec.json.encode(factories.PASSED_CHECKLIST)
            names.append(Check.objects.get(pk=job.subject).version.bot.name)
        assert leases.accept_result(job, JobResult(io.BytesIO(body), worker, 1))
        yield from names
        names.clear()


def test_a_check_follows_its_build_so_verdicts_come_in_order_of_upload():
    names = ["first", "second", "third"]
    for name in names:
        factories.upload(name, factories.make_user(name))
    verdicts = run_builds_and_checks()
    assert next(verdicts) == "first"
    assert Job.objects.filter(kind="build", state="waiting").count() == 2
    assert list(verdicts) == names[1:]


def test_one_person_with_many_uploads_does_not_keep_another_waiting():
    eager = factories.make_user("eager")
    for number in range(6):
        factories.upload(f"eager{number}", eager)
    factories.upload("patient", factories.make_user("patient"))
    assert list(run_builds_and_checks()).index("patient") == queue.UPLOADS_IN_ORDER
