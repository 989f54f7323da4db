"""A fault-injection test: breaks each part of an arena while a ladder and a tournament run.

    python -m tests.system.storm [--matches 500] [--faults 52] [--seed 1] [--full-seconds 90]

It runs on real PostgreSQL and Redis, on loopback, and needs root to give each worker a small disk.
Afterwards no result may be lost, counted twice or stuck, and no bot may have been blamed.
A second part keeps the disk of a `spar up` full for a while.
"""

import argparse
import json
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from matches.worker import broker
from tests.support import SPAR, eventually
from tests.system.cluster import Cluster, send_signal
from tests.system.full_disk import keep_full, on_small_disk, survive_full_disk
from tests.system.repeating_proxy import RepeatingProxy

LEASE_SECONDS = 3
TIMEOUT_SECONDS = 240
IDLE_SECONDS = 10


class Storm:
    def __init__(self, cluster, seed):
        self.cluster, self.random = cluster, random.Random(seed)
        self.proxy = cluster.enter_context(RepeatingProxy(cluster.url))
        token = cluster.manage("worker_token", "storm").strip()
        self.workers = [self._worker(name, token) for name in ("north", "south")]
        # Two at once must do no harm.
        command = cluster.scheduler.command
        self.schedulers = [cluster.scheduler, cluster.run("second", command, **cluster.settings)]

    def _worker(self, name, token):
        disk = self.cluster.folder / name
        command = [*on_small_disk(disk), *SPAR, "worker"]
        command += ["--site", self.proxy.url, "--broker", self.cluster.broker.url]
        command += ["--cores", "1", "--name", name, "--cache", disk / "cache"]
        return self.cluster.run(name, command, SPAR_WORKER_TOKEN=token, TMPDIR=disk)

    def wait_for_busy_worker(self):
        query = """SELECT name FROM jobs_job JOIN jobs_worker w ON w.id = worker_id
                   WHERE state = 'running' AND kind = 'play' AND lease_until > now()"""

        def playing():
            names = {name for (name,) in self.cluster.sql(query)}
            return [w for w in self.workers if w.name in names and has_bots(w)]

        return self.random.choice(self.wait_while_playing(playing, "a worker plays"))

    def kill_a_worker(self):
        worker = self.wait_for_busy_worker()
        worker.kill()
        worker.start()

    def freeze_a_worker(self):
        processes = self.wait_for_busy_worker().process_tree()
        send_signal(processes, signal.SIGSTOP)
        try:
            # Longer than the lease, and than a bot's whole time bank.
            time.sleep(6)
        finally:
            send_signal(processes, signal.SIGCONT)

    def fill_a_workers_disk(self):
        worker = self.wait_for_busy_worker()
        with keep_full(worker.process, self.cluster.folder / worker.name):
            time.sleep(2)

    def restart_redis(self):
        self.cluster.broker.stop()
        time.sleep(1)
        self.cluster.broker.start()

    def flush_redis(self):
        with self.cluster.broker.client() as redis:
            redis.flushall()

    def deliver_messages_twice(self):
        with broker.make_celery_app(self.cluster.broker.url) as app:
            for number in range(20):
                app.send_task(broker.WAKE_TASK, task_id=f"again-{number // 2}")

    def restart_postgresql(self):
        self.wait_for_busy_worker()
        self.cluster.database.stop()
        time.sleep(self.random.uniform(0, 1.5 * LEASE_SECONDS))
        self.cluster.database.start()

    def kill_the_site(self):
        self.wait_for_busy_worker()
        self.cluster.site.kill()
        self.cluster.site.start()
        eventually(self.cluster.is_healthy)

    def kill_the_schedulers(self):
        for scheduler in self.schedulers:
            scheduler.kill()
            scheduler.start()

    def post_a_result_twice(self):
        before = len(self.proxy.responses)
        self.proxy.to_repeat.release()
        self.wait_while_playing(lambda: len(self.proxy.responses) > before, "a result is posted")
        assert self.proxy.responses[-1] in ([204, 409], [409, 409]), self.proxy.responses

    def pause_and_play_a_match_again(self):
        self.call_in_shell("pause_and_play_a_match_again()")

    def disqualify_an_entrant(self):
        self.call_in_shell("disqualify_an_entrant()")

    def void_a_ladder_match(self):
        finished = "SELECT max(id) FROM games_match WHERE kind = 'ladder' AND state = 'finished'"
        match = self.wait_while_playing(lambda: self.cluster.sql(finished)[0][0], "a ladder match")
        self.call_in_shell(f"void_a_ladder_match({match})")

    def inject_faults(self, matches, faults, report):
        kinds = [
            self.kill_a_worker,
            self.freeze_a_worker,
            self.fill_a_workers_disk,
            self.restart_redis,
            self.flush_redis,
            self.deliver_messages_twice,
            self.restart_postgresql,
            self.kill_the_site,
            self.kill_the_schedulers,
            self.post_a_result_twice,
            self.pause_and_play_a_match_again,
            self.disqualify_an_entrant,
            self.void_a_ladder_match,
        ]
        plan = [kinds[number % len(kinds)] for number in range(faults)]
        self.random.shuffle(plan)
        for number, fault in enumerate(plan, 1):
            self.wait_for_matches(max(self.count_finished() + 1, matches * number // faults))
            report(f"{self.count_finished()} matches played; fault {number}: {fault.__name__}")
            fault()
        return Counter(fault.__name__ for fault in plan)

    def count_finished(self):
        return self.cluster.sql("SELECT count(*) FROM games_match WHERE state = 'finished'")[0][0]

    def wait_for_matches(self, count):
        while (so_far := self.count_finished()) < count:
            self.wait_while_playing(lambda: self.count_finished() > so_far, "a match is played")

    def wait_while_playing(self, condition, what):
        """Wait for the condition. If the ladder settles and goes idle meanwhile, add a bot."""
        busy_at = time.monotonic()

        def is_met():
            nonlocal busy_at
            if time.monotonic() > busy_at + IDLE_SECONDS:
                self.call_in_shell("add_a_bot()")
                busy_at = time.monotonic()
            elif self.cluster.sql("SELECT 1 FROM jobs_job LIMIT 1"):
                busy_at = time.monotonic()
            return condition()

        return eventually(is_met, TIMEOUT_SECONDS, what)

    def call_in_shell(self, call):
        code = f"from tests.system import storm_database\nanswer = storm_database.{call}"
        return self.cluster.shell(code)


def has_bots(worker):
    with suppress(psutil.NoSuchProcess):
        return any(process.name() == "bwrap" for process in worker.process_tree())


def run_storm(folder, matches, faults, seed, report=print):
    """Inject the faults while the matches are played, and return the counts from the audit."""
    settings = {"SPAR_LEASE_SECONDS": LEASE_SECONDS, "SPAR_SEARCH_SHARE": 0}
    with Cluster(folder, **settings) as cluster:
        storm = Storm(cluster, seed)
        storm.call_in_shell(f"set_up({matches})")
        injected = storm.inject_faults(matches, faults, report)
        done = "SELECT 1 FROM tournaments_tournament WHERE state = 'finished'"
        eventually(lambda: cluster.sql(done), TIMEOUT_SECONDS + matches, "the tournament ends")
        return storm.call_in_shell(f"audit({TIMEOUT_SECONDS})") | {"faults": dict(injected)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for option, default in [("matches", 500), ("faults", 52), ("seed", 1), ("full-seconds", 90)]:
        parser.add_argument(f"--{option}", type=int, default=default)
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="spar-storm-"))
    print(f"The logs are in {folder}")
    print(json.dumps(run_storm(folder, options.matches, options.faults, options.seed), indent=2))
    (folder / "up").mkdir()
    printed = survive_full_disk(folder / "up", options.full_seconds)
    print("`spar up` continued after its disk was full. It printed:", *printed, sep="\n")
