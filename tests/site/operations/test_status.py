import re
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from arena.jobs import workers
from arena.jobs.models import Job, WorkerToken
from arena.operations.models import Heartbeat, TaskId
from tests.site import factories

pytestmark = pytest.mark.django_db


@pytest.fixture
def operator(client):
    client.force_login(factories.make_user("operator", is_staff=True))
    return client


def get_problems(client):
    problems = client.get("/api/v1/status/").json()["troubles"]
    # This machine's disk may really be almost full.
    return [problem for problem in problems if "disk" not in problem]


def test_the_status_lists_each_problem_until_it_is_fixed(client, bots):
    factories.make_match(*bots)
    Job.objects.update(needs="rust", created_at=timezone.now() - timedelta(minutes=5))
    assert get_problems(client) == [
        "The scheduler is not running, so no new matches are played or rated.",
        "No worker is connected, so no jobs can run.",
    ]
    Heartbeat.objects.create(task_id=TaskId.LADDERS, ran_at=timezone.now())
    factories.make_worker(slots=3)
    assert get_problems(client) == ["Some jobs are waiting for a worker that supports: rust."]
    factories.make_worker("second", languages=["rust"])
    status = client.get("/api/v1/status/").json()
    assert get_problems(client) == []
    assert (status["workers"], status["slots"], status["waiting"]) == (2, 4, 1)
    assert status["oldest_wait_seconds"] >= 300


def test_a_language_is_missing_if_only_a_worker_without_a_sandbox_has_it(client, bots):
    factories.make_match(*bots)
    Job.objects.update(needs="rust")
    Heartbeat.objects.create(task_id=TaskId.LADDERS, ran_at=timezone.now())
    factories.make_worker()
    factories.make_worker("bare", languages=["rust"], sandbox="")
    assert get_problems(client) == ["Some jobs are waiting for a worker that supports: rust."]


def test_only_an_operator_sees_machines_and_errors_and_can_retry(client, bots):
    match = factories.make_match(*bots)
    factories.make_worker("basement", guards={"network": "a namespace of its own"})
    Job.objects.update(state="parked", failures=5, error="<b>out of cheese</b>")
    retry = f"/status/jobs/{Job.objects.get().pk}/retry/"
    client.force_login(factories.make_user())
    assert not re.search("basement|cheese|namespace", client.get("/status/").text)
    assert client.post(retry).status_code == 403

    client.force_login(factories.make_user("operator", is_staff=True))
    page = client.get("/status/").text
    for shown in [
        "basement",
        "a namespace of its own",
        "&lt;b&gt;out of cheese",
        f"match {match.pk}",
    ]:
        assert shown in page
    assert client.get("/api/v1/status/").json()["parked"] == 1
    assert f'action="{retry}"' in page
    assert "You put 1 job back in the queue." in client.post(retry, follow=True).text
    assert Job.objects.values_list("state", "failures").get() == ("waiting", 0)


def test_a_workers_problem_is_announced_to_everyone_but_quoted_only_to_operators(client):
    factories.make_worker(problem="The cache folder is read-only.")
    page = client.get("/status/").text
    assert "A worker has reported a problem." in page
    assert "read-only" not in page
    client.force_login(factories.make_user(is_staff=True))
    assert "The cache folder is read-only." in client.get("/status/").text


def test_a_mistake_in_the_settings_is_announced_to_everyone_but_shown_only_to_operators(
    client, settings
):
    settings.SETTINGS_PROBLEMS = ["SPAR_SIGNUP is not a setting."]
    assert get_problems(client)[-1].startswith("The settings have a mistake.")
    assert "SPAR_SIGNUP" not in client.get("/status/").text
    client.force_login(factories.make_user(is_staff=True))
    assert "SPAR_SIGNUP is not a setting." in client.get("/status/").text


def test_an_operator_issues_and_revokes_a_worker_token_in_the_browser(operator):
    page = operator.post("/status/tokens/", {"name": "attic"}).text
    secret = re.search(r"SPAR_WORKER_TOKEN=(\w+)", page)[1]
    assert workers.find_token(secret).digest != secret
    assert "named attic already exists" in operator.post("/status/tokens/", {"name": "attic"}).text
    operator.post(f"/status/tokens/{WorkerToken.objects.get().pk}/revoke/")
    assert workers.find_token(secret) is None


def test_revoking_an_unknown_token_lists_the_known_ones():
    workers.issue_token("attic")
    with pytest.raises(CommandError, match="active tokens are: attic"):
        call_command("worker_token", "atic", "--revoke")
