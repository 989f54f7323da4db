import queue
import threading

import pytest

from arena.operations.models import TaskId
from arena.scheduler.change_watcher import ChangeWatcher
from arena.scheduler.tasks import PeriodicTask
from tests.site import factories

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_task_sleeps_until_the_database_changes_and_stops_when_told():
    runs, stop, watcher = queue.SimpleQueue(), threading.Event(), ChangeWatcher()
    task = PeriodicTask(TaskId.LADDERS, 0.01, lambda: runs.put(None), idle_seconds=3600)
    threads = [
        threading.Thread(target=task.run, args=[stop, watcher.subscribe()]),
        threading.Thread(target=watcher.run, args=[stop]),
    ]
    for thread in threads:
        thread.start()
    try:
        runs.get(timeout=60)
        # Its own heartbeat is a change too, so it may run a few times before it sleeps.
        with pytest.raises(queue.Empty):
            for _ in range(50):
                runs.get(timeout=0.5)
        factories.make_user()
        runs.get(timeout=60)
    finally:
        stop.set()
        for thread in threads:
            thread.join(60)
    assert not any(thread.is_alive() for thread in threads)


def test_a_task_that_has_work_left_runs_again_without_a_change():
    stop, answers = threading.Event(), [True, True, True]
    task = PeriodicTask(
        TaskId.LADDERS, 0.01, lambda: answers.pop() if answers else stop.set(), idle_seconds=3600
    )
    thread = threading.Thread(target=task.run, args=[stop, threading.Event()], daemon=True)
    thread.start()
    thread.join(60)
    assert stop.is_set()
