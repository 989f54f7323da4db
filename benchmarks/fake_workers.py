"""Workers that play nothing: each waits as long as its job would take, and posts recorded games.

They call the job API and read the broker as a real worker with one slot does.
"""

import threading
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection

import msgspec
import redis

from matches.worker import broker
from matches.worker.protocol import ClaimRequest, JobAssignment, WorkerInfo
from matches.worker.service import HEARTBEAT_SECONDS

TIMEOUT_SECONDS = 60


@dataclass
class Counts:
    jobs: int = 0
    games: int = 0
    seconds_played: float = 0
    claim_seconds: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)


@dataclass
class FakeWorkers:
    port: int
    token: str
    broker_url: str
    # The result's lines for each board, from board 1.
    recorded: list[bytes]
    seconds_per_game: float
    counts: Counts = field(default_factory=Counts)
    working: threading.Event = field(default_factory=threading.Event)
    stopped: threading.Event = field(default_factory=threading.Event)
    busy: set[str] = field(default_factory=set)
    size: int = 0

    def grow_to(self, size: int) -> None:
        """Add workers over the length of one job, so that their requests stay spread out."""
        self.working.set()
        pause = 6 / (size - self.size)
        for number in range(self.size, size):
            name = f"fake-{number}"
            queue = broker.get_worker_queue(self.token, name)
            info = WorkerInfo(name, {"python": "3"}, "x86_64", "bubblewrap", {}, "", 1, queue)
            for loop in (self._send_heartbeats, self._work):
                threading.Thread(target=loop, args=[info], daemon=True).start()
            time.sleep(pause)
        self.size = size

    def _send_heartbeats(self, info: WorkerInfo) -> None:
        while not self.stopped.is_set():
            self._post("hello/", msgspec.json.encode(info))
            self.stopped.wait(HEARTBEAT_SECONDS)

    def _work(self, info: WorkerInfo) -> None:
        with closing(redis.Redis.from_url(self.broker_url, socket_timeout=None)) as messages:
            while not self.stopped.is_set():
                if messages.brpop([info.queue], timeout=5):
                    self.busy.add(info.name)
                    while self.working.is_set() and self._do_a_job(info):
                        pass
                    self.busy.remove(info.name)

    def _do_a_job(self, info: WorkerInfo) -> bool:
        started = time.perf_counter()
        answer = self._post("claim/", msgspec.json.encode(ClaimRequest(info)))
        self.counts.claim_seconds.append(time.perf_counter() - started)
        if not answer:
            return False
        assignment = msgspec.json.decode(answer, type=JobAssignment)
        boards = self.recorded[assignment.spec.first_board - 1 : assignment.spec.last_board]
        seconds = 2 * len(boards) * self.seconds_per_game
        if self.stopped.wait(seconds):
            return False
        route = f"jobs/{assignment.job}/{assignment.attempt}/result/?seconds={seconds}"
        if self._post(route, b"".join(boards)) is not None:
            self.counts.jobs += 1
            self.counts.games += 2 * len(boards)
            self.counts.seconds_played += seconds
        return True

    def _post(self, route: str, body: bytes) -> bytes | None:
        headers = {"Authorization": f"Bearer {self.token}"}
        try:
            with closing(HTTPConnection("127.0.0.1", self.port, TIMEOUT_SECONDS)) as site:
                site.request("POST", f"/api/v1/worker/{route}", body, headers)
                answer = site.getresponse()
                if answer.status < 300:
                    return answer.read()
                self.counts.errors[str(answer.status)] += 1
        except OSError as error:
            self.counts.errors[type(error).__name__] += 1
        return None
