"""Which workers get a message, counted in a real broker's folder."""

from collections import Counter
from itertools import count
from types import SimpleNamespace

import pytest

from arena.jobs import leases
from arena.jobs.models import Priority
from arena.scheduler import worker_wakeup
from matches.worker import broker
from tests.site import factories
from tests.site.jobs.helpers import add_job

pytestmark = pytest.mark.django_db


@pytest.fixture
def wake(settings, tmp_path, monkeypatch):
    """Return a function that runs the waker once, and counts the new messages in each queue."""
    settings.SPAR_BROKER_URL = f"filesystem://{tmp_path}"
    waker = worker_wakeup.WorkerWaker()
    # Each pass comes a fifth of a second after the last, however slowly the test runs.
    monkeypatch.setattr(worker_wakeup, "time", SimpleNamespace(monotonic=count(100, 0.2).__next__))

    def run(*, is_read=True):
        waker()
        messages = list((tmp_path / "messages").iterdir())
        for message in messages if is_read else ():
            message.unlink()
        return Counter(message.name.split(".")[-2] for message in messages)

    return run


def make_worker(name, **fields):
    return factories.make_worker(name, queue=broker.get_worker_queue("token", name), **fields)


def test_one_job_wakes_a_few_of_many_workers_and_others_the_next_time(wake):
    for number in range(40):
        make_worker(f"worker{number}")
    assert not wake()
    add_job(1)
    first, second = wake(), wake()
    assert first.total() == second.total() == 1 + worker_wakeup.SPARE_WORKERS
    assert not first & second


def test_many_workers_that_are_slow_to_claim_are_not_all_woken_again_at_once(wake):
    for number in range(50):
        make_worker(f"worker{number}")
        add_job(number)
    assert [wake().total() for _ in range(4)] == [50, 0, 0, 50]


def test_a_worker_is_woken_only_for_jobs_that_it_can_run(wake):
    make_worker("plain")
    gopher = make_worker("gopher", languages=["go"], slots=4)
    for subject in (1, 2):
        add_job(subject, needs="go")
    assert wake() == {gopher.queue: 2}


def test_a_busy_worker_is_woken_for_an_upload_and_otherwise_only_now_and_then(wake):
    busy = make_worker("busy")
    add_job(1)
    leases.claim(busy)
    add_job(2)
    assert wake() == {busy.queue: 1}
    assert not wake()
    add_job(3, priority=Priority.UPLOAD)
    assert wake() == {busy.queue: 1}


def test_a_worker_of_the_first_release_is_woken_through_the_shared_queue(wake):
    factories.make_worker("old")
    make_worker("new", languages=["go"])
    add_job(1)
    assert wake() == {broker.SHARED_QUEUE: 2}


def test_messages_do_not_pile_up_for_a_worker_that_does_not_read_them(wake):
    away = make_worker("away")
    add_job(1)
    assert [wake(is_read=False) for _ in range(3)] == [{away.queue: 1}] * 3


def test_a_connected_worker_that_reads_no_messages_is_reported_until_it_does(wake, monkeypatch):
    monkeypatch.setattr(worker_wakeup, "MAX_UNREAD_SECONDS", 0.5)
    make_worker("attic")
    add_job(1)
    for _ in range(6):
        wake()
    with pytest.raises(worker_wakeup.UnreadMessagesError, match="messages: attic"):
        for _ in range(6):
            wake(is_read=False)
    monkeypatch.setattr(broker, "count_unread_messages", lambda *_: 0)
    assert wake()
