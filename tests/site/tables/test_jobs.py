"""Table jobs on the site: who gets them, their leases, and what a worker may report."""

from datetime import timedelta

import msgspec
import pytest
from django.utils import timezone

from arena.jobs import leases, workers
from arena.jobs.models import FairShareUsage, Job, WorkerToken
from arena.scheduler import worker_wakeup
from arena.tables import tasks
from arena.tables.players import Player
from arena.tables.services import bot_turns, creation, dispatch, store
from matches.tables.messages import HeldTable, Move, SeatFault, TablePoll, TableReport
from matches.worker.protocol import JOB_KINDS
from spades import Rules
from tests.site.factories import make_bot, make_match, make_user, make_worker, make_worker_info
from tests.site.tables.helpers import age, play_bots, play_to_the_end, play_turn, reload

pytestmark = pytest.mark.usefixtures("house_bots")


def make_table(opponent="house:counter", guest="guest"):
    """Return a table for two at which the bot is due."""
    table = creation.create_table(Player(guest=guest), Rules("two", max_rounds=1), ["me", opponent])
    return table if table.bot_due else play_turn(table)


def add_worker(name="tester", **fields):
    return make_worker(name, kinds=list(JOB_KINDS), **fields)


def poll(worker, *held):
    return dispatch.answer_poll(worker.token, TablePoll(worker.name, list(held)))


def claim(worker):
    """Claim one table, and return what the worker says about it in its next poll."""
    news = poll(worker)
    (assignment,) = news.claimed
    update = news.updates[assignment.job]
    return HeldTable(assignment.job, assignment.attempt, update.version, len(update.moves))


def expire_leases():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_table_job_takes_no_slot_and_no_share_and_never_reaches_an_older_worker():
    make_table()
    older, worker = make_worker("older"), add_worker()
    assert (leases.claim(older), leases.claim(worker), poll(older).claimed) == (None, None, [])
    assert not worker_wakeup._count_waiting_jobs()
    claim(worker)
    make_match(make_bot("one"), make_bot("two"))
    idle, _ = worker_wakeup._plan_messages(worker_wakeup._count_waiting_jobs(), [worker])
    assert idle == {worker: 1}
    leases.hand_back(Job.objects.get(kind="table"))
    assert not FairShareUsage.objects.exists()


def test_a_poll_brings_only_what_is_new_and_otherwise_only_reads(django_assert_num_queries):
    table, worker = play_bots(make_table()), add_worker()
    held = claim(worker)
    with django_assert_num_queries(2):
        assert poll(worker, held).updates == {}
    play_turn(table)
    update = poll(worker, held).updates[held.job]
    assert (update.start, update.moves) == (table.position, [Move("keep")])


def test_another_worker_takes_over_a_lost_table_and_no_failure_is_counted():
    make_table()
    first, second = add_worker("first"), add_worker("second")
    held = claim(first)
    expire_leases()
    assert poll(first, held).ended == []
    assert poll(second).claimed == []
    for _ in range(6):
        expire_leases()
        leases.requeue_expired()
        claim(second)
    assert poll(first, held).ended == [held.job]
    assert Job.objects.get().failures == 0


def test_a_job_ends_when_its_table_is_idle():
    table, worker = play_bots(make_table()), add_worker()
    held = claim(worker)
    age(table, minutes=3)
    tasks.advance_tables()
    news = poll(worker, held)
    assert (news.ended, news.poll_seconds) == ([held.job], dispatch.IDLE_POLL_SECONDS)


def test_a_full_worker_gives_up_an_idle_table_for_one_that_waits(settings):
    settings.SPAR_TABLES_PER_CORE = 1
    idle, worker = play_bots(make_table()), add_worker()
    held = claim(worker)
    waiting = make_table()
    assert poll(worker, held).claimed == []
    age(idle, seconds=11)
    poll(worker, held)
    news = poll(worker, held)
    assert (news.ended, [each.spec.seed for each in news.claimed]) == ([held.job], [waiting.seed])


def test_people_are_told_while_no_worker_is_there_and_the_game_is_kept():
    table = make_table()
    make_worker("older")
    age(table, hours=1)
    assert tasks.advance_tables()
    told = reload(table)
    assert (told.worker_problem, told.version) == (tasks.NO_WORKER_MESSAGE, table.version + 1)
    assert [seat.stand_in for seat in told.seats.all()] == ["", ""]
    claim(add_worker())
    tasks.advance_tables()
    assert reload(table).worker_problem == tasks.SLOW_MESSAGE
    assert play_bots(table).worker_problem == ""


@pytest.mark.parametrize("cause", ["language", "sandbox", "deleted files", "failures"])
def test_a_bot_that_no_worker_can_run_is_replaced(cause):
    versions = make_bot("shark").versions
    versions.update(needs="java" if cause == "language" else "python")
    table, worker = make_table("shark"), add_worker(sandbox="" if cause == "sandbox" else "none")
    if cause == "deleted files":
        versions.update(package="", files_deleted_at=timezone.now())
    if cause == "failures":
        Job.objects.update(state=Job.State.FAILED)
    age(table, seconds=21)
    tasks.advance_tables()
    news = poll(worker)
    (assignment,) = news.claimed
    assert (assignment.spec.bots, assignment.spec.stand_in.name) == ([None, None], "house:search")
    assert news.updates[assignment.job].stand_in_seats == [1]


def test_a_worker_cannot_move_for_a_person_or_twice_or_illegally(client):
    table = make_table()
    secret = workers.issue_token("tests")
    held = claim(
        workers.register_worker(WorkerToken.objects.get(), make_worker_info(kinds=["table"]))
    )

    def send(report, attempt=held.attempt):
        return client.post(
            f"/api/v1/worker/jobs/{held.job}/{attempt}/table/",
            msgspec.json.encode(report),
            content_type="application/json",
            headers={"Authorization": f"Bearer {secret}"},
        ).status_code

    report = TableReport(table.position, [Move("keep", ms=999_999), Move("keep")])
    assert send(report, attempt=held.attempt + 1) == 409
    assert [send(report), send(report)] == [200, 200]
    assert reload(table).position == table.position + 1
    assert store.load_game(reload(table)).get_bank_ms(1) == 0
    position = play_turn(table).position
    assert send(TableReport(position, [Move("AS")])) == 422
    assert (reload(table).position, Job.objects.get().failures) == (position, 1)


def test_the_owner_is_told_of_a_fault_but_not_again_and_again():
    owner = make_user()
    make_bot("shark", owner)
    tables = [make_table("shark") for _ in range(2)]
    for table in tables:
        fault = SeatFault(1, "timeout", "draw", "It was slow.")
        bot_turns.accept_report(table.pk, TableReport(table.position, faults=[fault]))
    assert play_to_the_end(tables[0]).state == "finished"
    (notice,) = owner.notices.all()
    assert notice.url == tables[0].get_absolute_url()
    assert notice.text.startswith("shark v1 had a fault")
    assert "ran out of time" in notice.text


def test_a_table_has_the_highest_clock_and_limits_that_its_bots_were_checked_with():
    make_bot("heavy").live_version.checks.update(memory_mb=2048, move_ms=200)
    make_table("heavy")
    (assignment,) = poll(add_worker()).claimed
    assert (assignment.spec.limits.memory_mb, assignment.spec.clock.move_ms) == (2048, 200)
