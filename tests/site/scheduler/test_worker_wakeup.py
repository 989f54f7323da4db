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
from tests.site.jobs.test_queue import add

pytestmark = pytest.mark.django_db


@pytest.fixture
def wake(settings, tmp_path, monkeypatch):
    """Runs the waker once, and counts the new messages in each queue."""
    settings.SPAR_BROKER_URL = f"filesystem://{tmp_path}"
    waker = worker_wakeup.WorkerWaker()
    # Each pass comes a fifth of a second after the last, however slowly the test runs.
    monkeypatch.setattr(worker_wakeup, "time", SimpleNamespace(monotonic=count(100, 0.2).__next__))

    def run():
        waker()
        messages = list((tmp_path / "messages").iterdir())
        for message in messages:
            message.unlink()
        return Counter(message.name.split(".")[-2] for message in messages)

    return run


def worker(name, **facts):
    return factories.make_worker(name, queue=broker.get_worker_queue("token", name), **facts)


def test_one_job_wakes_a_few_of_many_workers_and_others_the_next_time(wake):
    for number in range(40):
        worker(f"worker{number}")
    assert not wake()
    add(1)
    first, second = wake(), wake()
    assert first.total() == second.total() == 1 + worker_wakeup.SPARE_WORKERS
    assert not first & second


def test_many_workers_that_are_slow_to_claim_are_not_all_woken_again_at_once(wake):
    for number in range(50):
        worker(f"worker{number}")
        add(number)
    assert [wake().total() for _ in range(4)] == [50, 0, 0, 50]


def test_a_worker_is_woken_only_for_jobs_that_it_can_run(wake):
    worker("plain")
    gopher = worker("gopher", languages=["go"], slots=4)
    for subject in (1, 2):
        add(subject, needs="go")
    assert wake() == {gopher.queue: 2}


def test_a_busy_worker_is_woken_for_an_upload_and_otherwise_only_now_and_then(wake):
    busy = worker("busy")
    add(1)
    leases.claim(busy)
    add(2)
    assert wake() == {busy.queue: 1}
    assert not wake()
    add(3, priority=Priority.UPLOAD)
    assert wake() == {busy.queue: 1}


def test_a_worker_of_the_first_release_is_woken_through_the_shared_queue(wake):
    factories.make_worker("old")
    worker("new", languages=["go"])
    add(1)
    assert wake() == {broker.SHARED_QUEUE: 2}
