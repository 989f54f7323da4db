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
class StandIns:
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
        """They join over the length of a job, so that they do not all call at once ever after."""
        self.working.set()
        pause = 6 / (size - self.size)
        for number in range(self.size, size):
            name = f"stand-in-{number}"
            queue = broker.get_worker_queue(self.token, name)
            presence = WorkerInfo(name, {"python": "3"}, "x86_64", "bubblewrap", {}, "", 1, queue)
            for loop in (self._greet, self._work):
                threading.Thread(target=loop, args=[presence], daemon=True).start()
            time.sleep(pause)
        self.size = size

    def _greet(self, presence: WorkerInfo) -> None:
        while not self.stopped.is_set():
            self._post("hello/", msgspec.json.encode(presence))
            self.stopped.wait(HEARTBEAT_SECONDS)

    def _work(self, presence: WorkerInfo) -> None:
        with closing(redis.Redis.from_url(self.broker_url, socket_timeout=None)) as messages:
            while not self.stopped.is_set():
                if messages.brpop([presence.queue], timeout=5):
                    self.busy.add(presence.name)
                    while self.working.is_set() and self._do_a_job(presence):
                        pass
                    self.busy.remove(presence.name)

    def _do_a_job(self, presence: WorkerInfo) -> bool:
        began = time.perf_counter()
        answer = self._post("claim/", msgspec.json.encode(ClaimRequest(presence)))
        self.counts.claim_seconds.append(time.perf_counter() - began)
        if not answer:
            return False
        held = msgspec.json.decode(answer, type=JobAssignment)
        boards = self.recorded[held.order.first_board - 1 : held.order.last_board]
        seconds = 2 * len(boards) * self.seconds_per_game
        if self.stopped.wait(seconds):
            return False
        route = f"jobs/{held.job}/{held.attempt}/result/?seconds={seconds}"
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
