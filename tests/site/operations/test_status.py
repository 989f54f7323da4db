import io
import re
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.utils import timezone

from arena.games.models import Game, Match
from arena.jobs import workers
from arena.jobs.handlers import JobResult
from arena.jobs.models import Job, WorkerToken
from arena.operations import retention
from arena.operations.models import Heartbeat, TaskId
from tests.site import factories

pytestmark = pytest.mark.django_db


@pytest.fixture
def bots():
    return factories.make_bot("north"), factories.make_bot("east")


@pytest.fixture
def operator(client):
    client.force_login(factories.make_user("operator", is_staff=True))
    return client


def troubles(client):
    return [t for t in client.get("/api/v1/status/").json()["troubles"] if "disk" not in t]


def test_the_status_says_what_is_missing_until_nothing_is(client, bots):
    factories.make_match(*bots)
    Job.objects.update(needs="rust", created_at=timezone.now() - timedelta(minutes=5))
    assert [trouble[:12] for trouble in troubles(client)] == ["The schedule", "No worker is"]
    Heartbeat.objects.create(task_id=TaskId.LADDERS, ran_at=timezone.now())
    factories.make_worker(slots=3)
    assert troubles(client) == ["Jobs wait for a worker that has: rust."]
    factories.make_worker("second", languages=["rust"])
    status = client.get("/api/v1/status/").json()
    assert troubles(client) == []
    assert (status["workers"], status["slots"], status["waiting"]) == (2, 4, 1)
    assert status["oldest_wait_seconds"] >= 300


def test_a_language_is_missing_if_only_a_worker_without_a_sandbox_has_it(client, bots):
    factories.make_match(*bots)
    Job.objects.update(needs="rust")
    Heartbeat.objects.create(task_id=TaskId.LADDERS, ran_at=timezone.now())
    factories.make_worker()
    factories.make_worker("bare", languages=["rust"], sandbox="")
    assert troubles(client) == ["Jobs wait for a worker that has: rust."]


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
    client.post(retry)
    assert Job.objects.values_list("state", "failures").get() == ("waiting", 0)


def test_an_operator_issues_and_revokes_a_worker_token_in_the_browser(operator):
    page = operator.post("/status/tokens/", {"name": "attic"}).text
    secret = re.search(r"SPAR_WORKER_TOKEN=(\w+)", page)[1]
    assert workers.find_token(secret).digest != secret
    assert "called attic already" in operator.post("/status/tokens/", {"name": "attic"}).text
    operator.post(f"/status/tokens/{WorkerToken.objects.get().pk}/revoke/")
    assert workers.find_token(secret) is None


def test_revoking_an_unknown_token_lists_the_known_ones():
    workers.issue_token("attic")
    with pytest.raises(CommandError, match="In use: attic"):
        call_command("worker_token", "atic", "--revoke")


def test_retention_removes_old_logs_and_ladder_replays_but_no_result(settings, bots):
    settings.SPAR_KEEP_LOGS_DAYS, settings.SPAR_KEEP_REPLAYS_DAYS = 7, 30
    for kind, days in [("ladder", 1), ("ladder", 10), ("ladder", 40), ("tournament", 40)]:
        match = factories.play_match(factories.make_match(*bots, kind=kind), logs=["a log", ""])
        Match.objects.filter(pk=match.pk).update(finished_at=timezone.now() - timedelta(days=days))
    results = list(Game.objects.order_by("pk").values_list("result", flat=True))
    retention.delete_expired_data()
    games = Game.objects.order_by("pk")
    kept = [(bool(game.log_file), bool(game.replay_file)) for game in games.filter(table=0)]
    assert kept == [(True, True), (False, True), (False, False), (False, True)]
    assert [game.result for game in games] == results
    assert len(list(settings.MEDIA_ROOT.rglob("*.gz"))) == 8


def test_nought_days_keeps_everything(settings, bots):
    settings.SPAR_KEEP_LOGS_DAYS = settings.SPAR_KEEP_REPLAYS_DAYS = 0
    factories.play_match(factories.make_match(*bots), logs=["a log", ""])
    Match.objects.update(finished_at=timezone.now() - timedelta(days=9999))
    retention.delete_expired_data()
    assert all(game.read_logs() and game.read_replay() for game in Game.objects.all())


def test_files_go_through_the_storage_api_alone(settings):
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": memory}
    version = factories.upload("mine", factories.make_user())
    factories.run_queued_jobs()
    version.bot.refresh_from_db()
    match = factories.make_match(version.bot, version.bot)
    factories.run_queued_jobs()
    assert match.games.first().read_replay().board == 1
    assert not settings.MEDIA_ROOT.exists()


def test_a_storage_that_overwrites_loses_nothing_when_the_same_comes_twice(settings):
    overwriting = settings.STORAGES["default"] | {"OPTIONS": {"allow_overwrite": True}}
    settings.STORAGES = settings.STORAGES | {"default": overwriting}
    version = factories.upload("mine", factories.make_user())
    assert factories.upload(version.bot, version.uploader) == version
    assert default_storage.exists(version.source.name)

    taken, repeated = (JobResult(io.BytesIO(), factories.make_worker(), 0) for _ in range(2))
    kept = taken.store("replays/1.json.gz", ContentFile(b"game"))
    repeated.store("replays/1.json.gz", ContentFile(b"game"))
    repeated.discard()
    assert default_storage.exists(kept) and kept.endswith(".json.gz")
