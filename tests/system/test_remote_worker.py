"""`spar worker` on another machine, with Redis as the broker and PostgreSQL behind the site."""

import base64
import json
import pickle
import subprocess
import sys

import pytest

from matches.worker import broker
from tests.sandbox_needs import need_bubblewrap
from tests.support import SHORTEST_BOT, SPAR, clean_environment, eventually, need, need_root, spar
from tests.system.arena import alive
from tests.system.cluster import Cluster

pytestmark = [pytest.mark.slow, pytest.mark.root, pytest.mark.postgres]

# Ten milliseconds a decision, so that a game is still running when the test stops the worker.
SLOW_BOT = "import time\n" + SHORTEST_BOT.replace(
    "        reply =", "        time.sleep(0.01)\n        reply ="
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    need_bubblewrap()
    need("ip", "iproute2")
    need_root("to make a network namespace")
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.token = cluster.manage("worker_token", "remote").strip()
        yield cluster


def remote_prefix(cluster):
    ports = [str(cluster.port), str(cluster.broker.port)]
    return [sys.executable, "-m", "tests.system.remote_machine", str(cluster.data), *ports, "--"]


def start_worker(cluster, name):
    command = [*SPAR, "worker", "--site", cluster.url, "--broker", cluster.broker.url]
    command += ["--cores", "2", "--name", name, "--cache", cluster.folder / name]
    return cluster.run(name, [*remote_prefix(cluster), *command], SPAR_WORKER_TOKEN=cluster.token)


@pytest.fixture(scope="module")
def worker(cluster):
    worker = start_worker(cluster, "first")
    cluster.shell(f"""
        from tests.site import factories
        author = factories.make_user()
        factories.upload("quick", author)
        factories.upload("slow", author, {SLOW_BOT!r})
    """)
    eventually(lambda: cluster.sql("SELECT state FROM bots_version") == [("ready",)] * 2, 200)
    return worker


def queue_matches(cluster, bot, rounds, count=1):
    return cluster.shell(f"""
        from spades import Rules
        from tests.site import factories
        bots, rules = [Bot.objects.get(name={bot!r})] * 2, Rules(max_rounds={rounds})
        answer = [factories.make_match(*bots, rules=rules).pk for _ in range({count})]
    """)


def wait_for_match(cluster, match):
    state = "SELECT state FROM games_match WHERE id = %s"
    eventually(lambda: cluster.sql(state, match) == [("finished",)], 200)
    faults = "SELECT faults FROM games_participant WHERE match_id = %s"
    assert cluster.sql(faults, match) == [(0,), (0,)]


def test_the_other_machine_reaches_neither_the_database_nor_the_files(cluster):
    probe = f"""if True:
        import os, socket
        reached = socket.socket().connect_ex(("127.0.0.1", {cluster.database.port})) == 0
        print(reached, bool(os.listdir({str(cluster.data)!r})))
    """
    command = [sys.executable, "-c", probe]
    options = {"text": True, "env": clean_environment()}
    assert subprocess.check_output(command, **options) == "True True\n"
    assert (
        subprocess.check_output([*remote_prefix(cluster), *command], **options) == "False False\n"
    )


def test_it_builds_checks_and_plays(cluster, worker):
    wait_for_match(cluster, *queue_matches(cluster, "quick", rounds=1))
    assert cluster.sql("SELECT name, sandbox, slots FROM jobs_worker") == [
        ("first", "bubblewrap", 2)
    ]


def test_forged_messages_run_no_code_and_change_no_result(cluster, worker):
    proof = cluster.folder / "proof"

    class Trap:
        def __reduce__(self):
            return open, (str(proof), "w")

    results = cluster.sql("SELECT id, result FROM games_game ORDER BY id")
    app = broker.make_celery_app(cluster.broker.url)
    app.send_task("os.system", [f"touch {proof}"])
    app.send_task("celery.starmap", [{"task": "os.system"}, [[f"touch {proof}"]]])
    app.send_task(broker.WAKE_TASK, [Trap()], serializer="pickle")
    app.send_task(broker.WAKE_TASK, ["result", 1], {"ranks": [1, 2]}, time_limit=0.001)
    app.control.shutdown()
    with cluster.broker.client() as redis:
        body = base64.b64encode(pickle.dumps(Trap())).decode()
        redis.lpush("spar", "not JSON", "[]", json.dumps({"body": body}))
    app.close()

    assert cluster.sql("SELECT id, result FROM games_game ORDER BY id") == results
    wait_for_match(cluster, *queue_matches(cluster, "quick", rounds=1))
    assert cluster.sql("SELECT id, result FROM games_game ORDER BY id")[: len(results)] == results
    assert not proof.exists()
    pickle.loads(pickle.dumps(Trap())).close()
    assert proof.exists()


def test_it_plays_one_match_a_core_and_hands_them_back_on_sigterm(cluster, worker):
    matches = queue_matches(cluster, "slow", rounds=50, count=3)
    jobs = (
        "SELECT state, failures FROM jobs_job WHERE subject = ANY(%s) AND kind = 'play' ORDER BY 1"
    )
    busy = [("running", 0), ("running", 0), ("waiting", 0)]
    eventually(lambda: cluster.sql(jobs, matches) == busy)

    # Both cores are taken, and an upload is checked anyway.
    cluster.shell("from tests.site import factories; factories.upload('late', User.objects.get())")
    eventually(lambda: cluster.sql("SELECT state FROM bots_version") == [("ready",)] * 3)
    assert cluster.sql(jobs, matches) == busy

    processes = worker.process_tree()
    worker.process.terminate()
    assert worker.process.wait(60) == 0
    # The worker waits only briefly for a slow site. A lease that ran out would count a failure.
    eventually(lambda: cluster.sql(jobs, matches) == [("waiting", 0)] * 3, 20)
    eventually(lambda: cluster.sql("SELECT has_quit FROM jobs_worker") == [(True,)], 20, worker.log)
    eventually(lambda: not alive(processes), 10)


def test_a_revoked_token_stops_the_worker_with_a_clear_message(cluster, tmp_path):
    cluster.manage("worker_token", "remote", "--revoke")
    options = ["--site", cluster.url, "--broker", cluster.broker.url, "--cache", tmp_path]
    refused = spar("worker", *options, "--token", cluster.token, timeout=120)
    assert refused.returncode == 1
    assert "unknown or revoked" in refused.stderr
