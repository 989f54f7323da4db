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
from tests.site.jobs.test_queue import add, served

pytestmark = pytest.mark.django_db


def backlog(priority, user_id=1, count=1, seconds=1, venue_id=1):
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


def shares(jobs, really_takes=lambda job: job.seconds):
    """Each account's share of the time that the next so many jobs take."""
    worker, seconds = factories.make_worker(), Counter()
    for _ in range(jobs):
        job = leases.claim(worker)
        fair_share.correct(job.account, really_takes(job) - job.seconds)
        seconds[job.account] += really_takes(job)
    return {account: part / seconds.total() for account, part in seconds.items()}


def test_uploads_go_before_everything():
    for priority in reversed(Priority):
        add(priority, priority=priority)
    assert served(factories.make_worker())[0] == Priority.UPLOAD


def test_a_tournament_gets_its_share_however_many_people_have_other_work():
    for user in range(200):
        backlog(Priority.PLACEMENT, user)
        backlog(Priority.CHALLENGE, user)
        backlog(Priority.ROUTINE, user)
    backlog(Priority.TOURNAMENT, count=200)
    got = shares(200)
    assert got["tournaments/user:1/venue:1"] == pytest.approx(0.85, abs=0.02)
    assert got["other/ladders"] == pytest.approx(0.02, abs=0.01)


def test_shares_are_of_time_and_not_of_jobs():
    backlog(Priority.TOURNAMENT, count=300, seconds=1)
    backlog(Priority.ROUTINE, count=300, seconds=6)
    assert shares(300)["other/ladders"] == pytest.approx(8 / 93, abs=0.02)


def test_bots_that_are_slower_than_expected_win_no_more_time():
    backlog(Priority.TOURNAMENT, 1, count=100)
    backlog(Priority.TOURNAMENT, 2, count=100)
    got = shares(100, lambda job: 9 if "user:1" in job.account else 1)
    assert got["tournaments/user:1/venue:1"] == pytest.approx(0.5, abs=0.05)


def test_many_tournaments_of_one_organiser_share_one_organisers_time():
    for venue in (1, 2, 3):
        backlog(Priority.TOURNAMENT, 1, count=30, venue_id=venue)
    backlog(Priority.TOURNAMENT, 2, count=40, venue_id=4)
    assert sorted(shares(60).values()) == pytest.approx([1 / 6, 1 / 6, 1 / 6, 1 / 2], abs=0.02)


@pytest.mark.parametrize(
    ("earlier", "account", "share"),
    [
        (Priority.TOURNAMENT, "tournaments/user:1/venue:1", 0.5),
        (Priority.ROUTINE, "other/ladders", 0.09),
    ],
)
def test_a_new_tournament_does_not_stop_work_that_has_been_running_alone(earlier, account, share):
    backlog(earlier, count=100)
    shares(50)
    backlog(Priority.TOURNAMENT, 2, count=50, venue_id=2)
    assert shares(24)[account] == pytest.approx(share, abs=0.05)


def test_a_new_version_is_placed_soon_during_a_tournament_and_a_backlog():
    rival, worker = factories.make_bot("house:rival"), factories.make_worker()

    def place(name):
        bot = factories.make_bot(name)
        return factories.make_match(
            bot,
            rival,
            account_user_id=factories.make_user(bot.name).pk,
            priority=Priority.PLACEMENT,
        )

    for number in range(30):
        place(f"earlier{number}")
    backlog(Priority.TOURNAMENT, count=50)
    shares(10)
    newest = place("newest")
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
    assert served(factories.make_worker()) == [matches[place].pk for place in (2, 3, 1, 0)]
    assert lifecycle.is_tournament_running()


def verdicts_in_order():
    """Answer the builds and checks as one slot would, and name the bots as they get a verdict."""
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
    verdicts = verdicts_in_order()
    assert next(verdicts) == "first"
    assert Job.objects.filter(kind="build", state="waiting").count() == 2
    assert list(verdicts) == names[1:]


def test_one_person_with_many_uploads_does_not_keep_another_waiting():
    eager = factories.make_user("eager")
    for number in range(6):
        factories.upload(f"eager{number}", eager)
    factories.upload("patient", factories.make_user("patient"))
    assert list(verdicts_in_order()).index("patient") == queue.UPLOADS_IN_ORDER
