"""The status page's alarms about the scheduler, also after an upgrade."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from arena.operations.models import Heartbeat, TaskId
from arena.scheduler.tasks import get_tasks
from tests.site import factories

pytestmark = pytest.mark.django_db

LONG_AGO = timezone.now() - timedelta(days=1)
FIRST_RELEASE = ("operations", "0001_initial")
FIRST_RELEASE_TASKS = {"Waking workers", "Freeing lost jobs", "Fair shares", "Ladders"}
FIRST_RELEASE_TASKS |= {"Challenges", "Tournaments", "Retention"}


def get_alarms(client):
    problems = client.get("/api/v1/status/").json()["troubles"]
    return [problem for problem in problems if "scheduler" in problem]


def save_heartbeats():
    for task in get_tasks():
        task._save_heartbeat(error="")


def test_every_task_has_its_own_id():
    assert sorted(task.id for task in get_tasks()) == sorted(TaskId)


@pytest.mark.parametrize("change", [{"ran_at": LONG_AGO}, {"error": "ValueError: a bug"}])
def test_a_task_that_hangs_or_fails_is_named(client, change):
    save_heartbeats()
    assert get_alarms(client) == []
    Heartbeat.objects.filter(task_id="ladders").update(**change)
    (alarm,) = get_alarms(client)
    assert alarm.endswith(": updating ladders.")


def test_the_row_of_a_task_that_no_longer_exists_raises_no_alarm(client):
    save_heartbeats()
    Heartbeat.objects.create(task_id="removed_task", ran_at=LONG_AGO, error="its last error")
    assert get_alarms(client) == []
    client.force_login(factories.make_user(is_staff=True))
    page = client.get("/status/").text
    assert "Updating ladders" in page
    assert "its last error" not in page


def test_the_row_of_a_task_that_no_longer_exists_does_not_hide_a_stopped_scheduler(client):
    Heartbeat.objects.create(task_id="removed_task", ran_at=timezone.now())
    (alarm,) = get_alarms(client)
    assert "not running" in alarm


@pytest.mark.django_db(transaction=True)
def test_the_rows_of_the_first_release_get_ids_and_raise_no_alarm_once_the_tasks_run(client):
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes("operations")
    save_heartbeats()
    old_rows = executor.migrate([FIRST_RELEASE]).apps.get_model("operations.Pulse").objects
    try:
        assert {row.duty for row in old_rows.all()} == FIRST_RELEASE_TASKS - {"Fair shares"}
        old_rows.create(duty="Fair shares", at=LONG_AGO)
        old_rows.update(at=LONG_AGO)
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert dict(Heartbeat.objects.values_list("task_id", "ran_at")) == dict.fromkeys(
        set(TaskId.values) - {TaskId.TABLES}, LONG_AGO
    )
    save_heartbeats()
    assert (Heartbeat.objects.count(), get_alarms(client)) == (len(TaskId), [])
