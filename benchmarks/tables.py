"""How soon bots answer at 30 live tables on 2 cores, and what those tables cost a busy ladder.

`python -m benchmarks.tables [TABLES [BOARDS [RUNS]]]`. Each guest has the default table, polls as
the page does, and plays a legal card. The guests' own requests use the same two cores.
"""

import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from benchmarks.arena import CLOSE_LADDERS, WARM_UP_BOARDS, on_cores, time_arena
from benchmarks.report import report
from tests.system.arena import Arena

TABLES, BOARDS, RUNS = 30, 400, 3
# The mean time from the bots' answers to the guest's next card. The page takes about four seconds
# to show a trick, so the first is a guest who thinks for one more, and the second one who skips.
PACES = {"5 s a trick": 5.0, "2 s a trick": 2.0}


@dataclass
class Waits:
    """Seconds from sending a card until a poll shows the first bot's answer, and all of them."""

    first: list[float] = field(default_factory=list)
    last: list[float] = field(default_factory=list)
    errors: list[Exception] = field(default_factory=list)


class Guest:
    def __init__(self, connection: HTTPConnection, seed: int, done: threading.Event) -> None:
        self.connection, self.random, self.done = connection, random.Random(seed), done
        self.headers = {"Content-Type": "application/json"}
        self.table = self.request("POST", "", {"target": 5000})
        self.path = f"{self.table['id']}/"

    def request(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        self.connection.request(method, f"/api/v1/tables/{path}", data, self.headers)
        response = self.connection.getresponse()
        text = response.read()
        if response.status >= HTTPStatus.BAD_REQUEST:
            raise RuntimeError(f"{method} {path}: {response.status} {text!r}")
        if cookie := response.getheader("Set-Cookie"):
            self.headers["Cookie"] = cookie.partition(";")[0]
        return json.loads(text) if text else self.table

    def poll(self) -> None:
        time.sleep(self.table["poll_ms"] / 1000)
        query = f"?version={self.table['version']}&since={self.table['position']}"
        self.table = self.request("GET", self.path + query)

    def think(self, seconds: float) -> None:
        while seconds > (interval := self.table["poll_ms"] / 1000):
            self.poll()
            seconds -= interval
        self.done.wait(seconds)

    def play_turn(self, waits: Waits) -> None:
        request, started = self.table["request"], time.perf_counter()
        action = 3 if request["type"] == "bid" else self.random.choice(request["legal"])
        path = f"{self.path}actions/?since={self.table['position']}"
        self.table = self.request("POST", path, {"id": request["id"], "action": action})
        if self.table["request"]:
            return
        position = self.table["position"]
        while self.table["position"] == position:
            self.poll()
        waits.first.append(time.perf_counter() - started)
        self.wait_for_turn()
        waits.last.append(time.perf_counter() - started)

    def wait_for_turn(self) -> None:
        while not self.table["request"]:
            self.poll()


@contextmanager
def guests_playing(arena: Arena, count: int, pace: float, waits: Waits) -> Iterator[None]:
    """Seat the guests, and let them play until the block ends."""
    done, seated = threading.Event(), threading.Semaphore(0)

    def play(number: int) -> None:
        try:
            with closing(HTTPConnection("127.0.0.1", arena.port, timeout=60)) as connection:
                guest = Guest(connection, number, done)
                guest.wait_for_turn()
                seated.release()
                while not done.is_set():
                    guest.think(pace * guest.random.uniform(0.5, 1.5))
                    guest.play_turn(waits)
                if any(seat["stand_in"] for seat in guest.table["seats"]):
                    raise RuntimeError(f"A bot was replaced: {guest.table['seats']}")
                guest.request("POST", f"{guest.path}leave/", {})
        except Exception as error:
            waits.errors.append(error)
            seated.release()

    threads = [threading.Thread(target=play, args=[n], daemon=True) for n in range(count)]
    for thread in threads:
        thread.start()
        seated.acquire(timeout=60)
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join(60)
    if waits.errors:
        raise waits.errors[0]


def describe(seconds: list[float]) -> str:
    ninth_decile = statistics.quantiles(seconds, n=10)[-1]
    return f"{1000 * statistics.median(seconds):.0f} ms ({1000 * ninth_decile:.0f} ms)"


def main(tables: int = TABLES, boards: int = BOARDS, runs: int = RUNS) -> None:
    waits = {name: Waits() for name in PACES}
    losses: dict[str, list[float]] = {name: [] for name in PACES}
    with on_cores(2), tempfile.TemporaryDirectory() as folder:  # noqa: SIM117
        with Arena(Path(folder), "--cores", "2") as arena:
            arena.shell(CLOSE_LADDERS)
            time_arena(arena, WARM_UP_BOARDS)
            for _ in range(runs):
                alone, _seeds = time_arena(arena, boards)
                for name, pace in PACES.items():
                    with guests_playing(arena, tables, pace, waits[name]):
                        shared, _seeds = time_arena(arena, boards)
                    losses[name].append(1 - alone / shared)
    rows = [
        [
            name,
            f"{len(waits[name].first):,}",
            describe(waits[name].first),
            describe(waits[name].last),
            f"{statistics.median(losses[name]):.0%}",
        ]
        for name in PACES
    ]
    header = [
        "Pace",
        "Turns",
        "The next bot's answer",
        "Your turn again",
        "Ladder's throughput lost",
    ]
    report(f"{tables} tables beside a busy ladder: median (90th percentile)", header, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
