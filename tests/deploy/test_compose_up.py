"""Starts docker-compose.yml for real. The tests share one arena, which takes a minute to start."""

import json
import re
import time

import pytest

from tests.deploy.compose_project import SITE_URL, ComposeProject, need_compose
from tests.packages.dependencies.index import write_wheel
from tests.sandbox.docker_engine import shared_engine
from tests.support import SHORTEST_BOT, eventually

# The first test may also have to wait for the images to be built.
pytestmark = [pytest.mark.docker, pytest.mark.timeout(1500)]

STANDINGS = "/api/v1/ladders/classic/standings/"
LONG_RUNNING_SERVICES = {"site", "worker-api", "scheduler", "worker", "postgres", "redis"}


@pytest.fixture(scope="module")
def project():
    compose_command = need_compose()
    with shared_engine() as engine:
        project = ComposeProject(engine, compose_command)
        project.build_base_images()
        # A test run that was killed leaves its services behind, and they restart with the engine.
        project.delete()
        try:
            with engine.online():
                project.up()
                # Each change to Spar's code leaves an old image in the cache.
                engine.client.images.prune()
            yield project
        finally:
            print(project.compose("logs", "--tail=40", check=False))
            project.delete()


@pytest.fixture(scope="module")
def home(project, tmp_path_factory):
    """A folder in which the `spar` command is signed in as the admin."""
    home = tmp_path_factory.mktemp("home")
    password = re.search(r"(?im)password:? +(\S{16})$", project.compose("logs", "prepare"))[1]
    project.spar("login", SITE_URL, "--username", "admin", home=home, input=f"{password}\n")
    return home


@pytest.fixture(scope="module")
def rated_bot(project, home):
    """Upload a C++ bot, and return its name when it has a rating."""
    project.spar("new", "newcomer", "--language", "cpp", home=home)
    project.spar("submit", "newcomer", home=home)
    wait_for(lambda: count_rated_games(project, "newcomer"), "the upload is rated")
    return "newcomer"


def wait_for(condition, what):
    """Like `eventually`, but polls slowly, so that the arena gets the CPU."""
    return eventually(lambda: condition() or time.sleep(1), 240, what)


def count_rated_games(project, bot):
    standings = project.get_json(STANDINGS)["results"]
    return sum(row["games"] for row in standings if row["bot"] == bot)


def list_bot_containers(project, worker_ids):
    """Return the ids of these workers' containers. Other tests use the same engine."""
    containers = project.engine.client.api.containers(all=True, filters={"label": "spar.home"})
    return {each["Id"] for each in containers if each["Labels"]["spar.home"][:64] in worker_ids}


def test_every_service_is_healthy_and_only_the_site_is_published(project):
    containers = project.inspect_containers()
    assert {service for service, _ in containers} == LONG_RUNNING_SERVICES
    for service, container in containers:
        assert container["State"]["Health"]["Status"] == "healthy", service
        assert not container["HostConfig"]["Privileged"], service
        assert bool(container["HostConfig"]["PortBindings"]) == (service == "site"), service


def test_a_worker_has_neither_the_database_password_nor_the_secret_key(project):
    password = project.run_in("postgres", "cat", "/secrets/database/password").strip()
    secret_key = project.run_in("site", "cat", "/data/secret-key").strip()
    assert len(password) == 48
    assert len(secret_key) >= 32
    dump = ["sh", "-c", "env; grep -Irs '' /secrets /data; true"]
    seen_by_site = project.run_in("site", *dump)
    assert password in seen_by_site and secret_key in seen_by_site
    seen_by_worker = project.run_in("worker", *dump)
    assert "redis://" in seen_by_worker and "SPAR_SITE=http://worker-api:8000" in seen_by_worker
    assert password not in seen_by_worker and secret_key not in seen_by_worker


def test_a_worker_cannot_find_the_database_and_redis_needs_a_password(project):
    # The engine is offline, so by default the lookup of an unknown name would wait for 20 s.
    lookup = ["env", "RES_OPTIONS=timeout:2 attempts:1", "getent", "hosts"]
    assert project.run_in("site", *lookup, "postgres")
    assert project.run_in("worker", *lookup, "redis")
    assert not project.run_in("worker", *lookup, "postgres", check=False)
    assert "NOAUTH" in project.run_in("redis", "redis-cli", "ping")


def test_an_upload_gets_a_rating_and_a_valid_replay(project, rated_bot, tmp_path):
    standings = project.get_json(STANDINGS)["results"]
    [row] = [row for row in standings if row["bot"] == rated_bot]
    assert row["elo_low"] < row["elo"] < row["elo_high"]

    match = project.get_json(f"/api/v1/matches/?bot={rated_bot}&state=finished")["results"][0]
    games = f"/api/v1/matches/{match['id']}/games/"
    game = project.get_json(games)["results"][0]
    replay = project.get_json(f"{games}{game['board']}/{game['table']}/replay/")
    assert rated_bot in json.dumps(replay)
    assert not replay["result"].get("faults")
    (tmp_path / "replay.json").write_text(json.dumps(replay))
    project.spar("verify", "replay.json", home=tmp_path)


def test_a_worker_without_internet_access_gets_packages_from_the_site(project, home):
    (home / "wheels").mkdir()
    write_wheel(home / "wheels", "tqdm")
    project.compose("cp", str(home / "wheels"), "site:/data/")
    (home / "learner").mkdir()
    (home / "learner" / "requirements.txt").write_text("tqdm")
    # The worker's own cache must be mounted, and not a copy in a volume that only Docker names.
    is_bound = "assert '/cache/python/sets/' in open('/proc/self/mountinfo').read()"
    (home / "learner" / "bot.py").write_text(f"import tqdm\n{is_bound}\n{SHORTEST_BOT}")
    assert "tqdm==1.0" in project.spar("submit", "learner", home=home)


def test_the_expert_passes_its_check_without_a_package_index(project):
    path = "/api/v1/bots/house:expert/versions/1/"
    wait_for(lambda: project.get_json(path)["state"] in ("ready", "failed"), "it is checked")
    assert project.get_json(path)["state"] == "ready"


def test_workers_use_the_worker_api_service(project, rated_bot):
    log = project.compose("logs", "worker")
    assert "is working for http://worker-api:8000" in log
    assert ", attempt 1: done" in log


def test_a_rating_survives_killed_workers_and_a_restart(project, rated_bot):
    games = count_rated_games(project, rated_bot)
    project.compose("up", "--detach", "--no-build", "--no-deps", "--scale", "worker=2", "worker")
    wait_for(lambda: project.get_json("/api/v1/status/")["workers"] == 2, "a second worker joins")

    workers = {each["Id"] for service, each in project.inspect_containers() if service == "worker"}
    wait_for(lambda: list_bot_containers(project, workers), "a bot runs")
    project.compose("kill", "worker")
    project.compose("down")
    project.up("--no-build")
    assert count_rated_games(project, rated_bot) >= games
    assert "password" not in project.compose("logs", "prepare").lower()
    wait_for(lambda: not list_bot_containers(project, workers), "the orphaned bots are removed")
