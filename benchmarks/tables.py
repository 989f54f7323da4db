"""How soon bots answer at 30 live tables on 2 cores, and what those tables cost a busy ladder.

`python -m benchmarks.tables [TABLES [SECONDS]]`. Each guest has the default table, polls as the
page does, and plays a legal card. The guests' own requests use the same two cores. The ladder has
more matches than it can finish, so every figure is taken while it is busy.
"""

import json
import math
import random
import sqlite3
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

from benchmarks.arena import CLOSE_LADDERS, QUEUE_MATCHES, WARM_UP_BOARDS, on_cores, time_arena
from benchmarks.report import report
from tests.system.arena import Arena

TABLES, SECONDS = 30, 30
# Boards for each of the ladder's matches, for each second of one measurement. It is far too many.
BOARDS_PER_SECOND = 50
# How much the ladder's two speeds without tables may differ.
MAX_DRIFT = 0.15
# The mean time from the bots' answers to the guest's next card. The page takes about four seconds
# to show a trick, so the first is a guest who thinks for one more, and the second one who skips.
PACES = {"5 s a trick": 5.0, "2 s a trick": 2.0}


@dataclass
class Measurement:
    """One period of play at one pace."""

    pace: float
    # Seconds from sending a card until a poll shows the first bot's answer, and all of them.
    first: list[float] = field(default_factory=list)
    last: list[float] = field(default_factory=list)
    games_per_second: float = 0


@dataclass
class Guests:
    """What the guests' threads share. A turn counts in the measurement in which it began."""

    measurement: Measurement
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

    def play_turn(self, measurement: Measurement) -> None:
        request, started = self.table["request"], time.perf_counter()
        action = 3 if request["type"] == "bid" else self.random.choice(request["legal"])
        path = f"{self.path}actions/?since={self.table['position']}"
        self.table = self.request("POST", path, {"id": request["id"], "action": action})
        if self.table["request"]:
            return
        position = self.table["position"]
        while self.table["position"] == position:
            self.poll()
        measurement.first.append(time.perf_counter() - started)
        self.wait_for_turn()
        measurement.last.append(time.perf_counter() - started)

    def wait_for_turn(self) -> None:
        while not self.table["request"]:
            self.poll()


@contextmanager
def guests_playing(port: int, count: int) -> Iterator[Guests]:
    """Seat the guests, and let them play until the block ends."""
    done, seated = threading.Event(), threading.Semaphore(0)
    guests = Guests(Measurement(max(PACES.values())))

    def play(number: int) -> None:
        try:
            with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                guest = Guest(connection, number, done)
                guest.wait_for_turn()
                seated.release()
                while not done.is_set():
                    guest.think(guests.measurement.pace * guest.random.uniform(0.5, 1.5))
                    guest.play_turn(guests.measurement)
                if any(seat["stand_in"] for seat in guest.table["seats"]):
                    raise RuntimeError(f"A bot was replaced: {guest.table['seats']}")
                guest.request("POST", f"{guest.path}leave/", {})
        except Exception as error:
            guests.errors.append(error)
            seated.release()

    threads = [threading.Thread(target=play, args=[n], daemon=True) for n in range(count)]
    for thread in threads:
        thread.start()
        seated.acquire(timeout=60)
    try:
        yield guests
    finally:
        done.set()
        for thread in threads:
            thread.join(60)
    if guests.errors:
        raise guests.errors[0]


def describe(seconds: list[float]) -> str:
    ninth_decile = statistics.quantiles(seconds, n=10)[-1]
    return f"{1000 * statistics.median(seconds):.0f} ms ({1000 * ninth_decile:.0f} ms)"


def measure_ladder(arena: Arena, seconds: float) -> float:
    """Return the ladder's games a second. A job's games arrive together, so this fits a line."""
    times, counts, end = [], [], time.perf_counter() + seconds
    with closing(sqlite3.connect(arena.data / "spar.sqlite3")) as database:
        while time.perf_counter() < end:
            times.append(time.perf_counter())
            counts.append(database.execute("SELECT count(*) FROM games_game").fetchone()[0])
            time.sleep(0.1)
        if not database.execute("SELECT 1 FROM jobs_job WHERE state = 'waiting'").fetchall():
            raise RuntimeError("The ladder ran out of matches. Raise BOARDS_PER_SECOND.")
    return statistics.linear_regression(times, counts).slope


def main(tables: int = TABLES, seconds: int = SECONDS) -> None:
    measurements = {name: Measurement(pace) for name, pace in PACES.items()}
    with on_cores(2), tempfile.TemporaryDirectory() as folder:  # noqa: SIM117
        with Arena(Path(folder), "--cores", "2") as arena:
            arena.shell(CLOSE_LADDERS)
            time_arena(arena, WARM_UP_BOARDS)
            arena.shell(f"\n    boards = {BOARDS_PER_SECOND * seconds}{QUEUE_MATCHES}")
            # The ladder is measured alone before and after, since a shared machine's speed drifts.
            before = measure_ladder(arena, seconds)
            with guests_playing(arena.port, tables) as guests:
                for each in measurements.values():
                    guests.measurement = each
                    each.games_per_second = measure_ladder(arena, seconds)
            after = measure_ladder(arena, seconds)
    rows = [
        [
            name,
            f"{len(each.first):,}",
            describe(each.first),
            describe(each.last),
            f"{1 - each.games_per_second / statistics.mean([before, after]):.0%}",
        ]
        for name, each in measurements.items()
    ]
    header = [
        "Pace",
        "Turns",
        "The next bot's answer",
        "Your turn again",
        "Ladder's throughput lost",
    ]
    title = (
        f"{tables} tables: median (90th percentile). Alone, the ladder played {before:.1f} "
        f"games a second before, and {after:.1f} after"
    )
    report(title, header, rows)
    if not math.isclose(before, after, rel_tol=MAX_DRIFT):
        sys.exit("The machine's speed changed during the run, so the last column is not valid.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
