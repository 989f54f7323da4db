"""The speed of matches in a whole arena, compared with the same matches in `spar match`."""

import os
import re
import sqlite3
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import httpx

from benchmarks.report import report
from tests.support import SHORTEST_BOT, SPAR, eventually
from tests.system.arena import Arena

BOTS = ["house:rulebook", "house:rulebook"]
MATCHES, BOARDS, WARM_UP_BOARDS = 4, 80, 16
SPECTATORS, POLL_SECONDS = 100, 2
UPLOADS, RUNS = 5, 3

# A closed ladder takes in results and refits, but makes no matches of its own.
CLOSE_LADDERS = """
    from django.utils import timezone
    Ladder.objects.update(closed_at=timezone.now())
"""
QUEUE_MATCHES = f"""
    import time
    from django.db import transaction
    from tests.site import factories
    ladder, bots = Ladder.objects.get(slug="classic"), [Bot.objects.get(name=n) for n in {BOTS}]
    with transaction.atomic():
        seeds = [
            factories.make_match(*bots, rules=ladder.rules, boards=boards, venue=ladder.venue).seed
            for _ in range({MATCHES})
        ]
    answer = [time.time(), seeds]
"""
PENDING_WORK = """
    SELECT 1 FROM jobs_job WHERE NOT paused
    UNION ALL SELECT 1 FROM games_match WHERE kind = 'ladder' AND NOT tallied
    UNION ALL SELECT 1 FROM ladders_ladder WHERE changes != fitted_changes
"""
CREATE_BRACKET = """
    from benchmarks import fake_history
    from tests.site import factories
    for number in range(128):
        factories.make_bot(f"bot{number}", User.objects.create_user(f"author{number}"))
    fake_history.bracket(128, rounds=1)
    Tournament.objects.update(state="paused")
    Job.objects.update(paused=True)
"""


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Limit this process, and those that it starts inside the block, to `count` cores."""
    all_cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(all_cores)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, all_cores)


def wait_until_idle(arena: Arena) -> None:
    with closing(sqlite3.connect(arena.data / "spar.sqlite3")) as database:
        eventually(lambda: not database.execute(PENDING_WORK).fetchall(), 600)


def time_arena(arena: Arena, boards: int = BOARDS) -> tuple[float, list[str]]:
    """The seconds from the matches' creation until the ratings include them, and their seeds."""
    wait_until_idle(arena)
    started, seeds = arena.shell(f"\n    boards = {boards}{QUEUE_MATCHES}")
    wait_until_idle(arena)
    return time.time() - started, seeds


@contextmanager
def arena_frozen(arena: Arena) -> Iterator[None]:
    """Suspend the arena, since even an idle one takes some CPU from `spar match`."""
    processes = arena.processes()
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


def time_command(seeds: list[str]) -> float:
    started = time.perf_counter()
    for seed in seeds:
        command = [*SPAR, "match", *BOTS, "--boards", str(BOARDS), "--seed", seed]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def worker_megabytes(arena: Arena) -> float:
    worker = [process for process in arena.processes() if "matches.worker" in process.cmdline()]
    return max(process.memory_info().rss for process in worker) / 1e6


@contextmanager
def spectators(arena: Arena) -> Iterator[list[float]]:
    """Start threads that poll the bracket as its page does, and yield the duration of each poll."""
    page = httpx.get(f"{arena.url}/tournaments/cup/", trust_env=False).text
    poll, waits, done = re.search(r'hx-get="([^"]+)"', page)[1], [], threading.Event()

    def watch(number: int) -> None:
        done.wait(POLL_SECONDS * number / SPECTATORS)
        while not done.is_set():
            started = time.perf_counter()
            with closing(HTTPConnection("127.0.0.1", arena.port)) as connection:
                connection.request("GET", poll)
                assert connection.getresponse().status in (200, 204)
            waits.append(time.perf_counter() - started)
            done.wait(POLL_SECONDS)

    for number in range(SPECTATORS):
        threading.Thread(target=watch, args=[number], daemon=True).start()
    try:
        yield waits
    finally:
        done.set()


def time_first_rating(arena: Arena, number: int) -> float:
    name, source = f"new{number}", f"# {number}\n{SHORTEST_BOT}"
    token = arena.shell(f"""
        from arena.accounts import tokens
        answer = tokens.issue(User.objects.create_user({name!r}), "benchmark")[1]
    """)
    started = time.perf_counter()
    httpx.post(
        f"{arena.url}/api/v1/bots/",
        data={"name": name},
        files={"file": ("bot.py", source)},
        headers={"Authorization": f"Bearer {token}"},
        trust_env=False,
    ).raise_for_status()
    while not any(
        row["bot"] == name and row["games"]
        for row in arena.get("/api/v1/ladders/classic/standings/")["results"]
    ):
        assert time.perf_counter() - started < 120
        time.sleep(0.25)
    return time.perf_counter() - started


@contextmanager
def fresh_arena(cores: int) -> Iterator[Arena]:
    with tempfile.TemporaryDirectory() as scratch, on_cores(cores):  # noqa: SIM117
        with Arena(Path(scratch), "--cores", str(cores)) as arena:
            eventually(lambda: arena.get("/api/v1/matches/", state="finished")["results"])
            yield arena


def main() -> None:
    games, few = 2 * MATCHES * BOARDS, 2 * MATCHES * WARM_UP_BOARDS
    with fresh_arena(1) as arena:
        arena.shell(CLOSE_LADDERS)
        time_arena(arena, WARM_UP_BOARDS)
        # In turns, since a shared machine's speed drifts.
        pairs = []
        for _ in range(RUNS):
            seconds, seeds = time_arena(arena)
            with arena_frozen(arena):
                pairs.append((seconds, time_command(seeds)))
        one, direct = map(statistics.median, zip(*pairs, strict=True))
    with fresh_arena(2) as arena:
        uploads = [time_first_rating(arena, number) for number in range(UPLOADS)]
        arena.shell(CLOSE_LADDERS)
        wait_until_idle(arena)
        # The bracket's bots have no files, so no worker may be given them.
        arena.stop()
        arena.shell(CREATE_BRACKET)
        arena.start()
        time_arena(arena, WARM_UP_BOARDS)
        early = worker_megabytes(arena)
        pairs = []
        for _ in range(RUNS):
            alone, _ = time_arena(arena)
            with spectators(arena) as waits:
                pairs.append((alone, time_arena(arena)[0]))
        two, watched = map(statistics.median, zip(*pairs, strict=True))
        late = worker_megabytes(arena)
    rows = [
        ["spar match, one core", f"{games / direct:.1f} games a second"],
        ["The arena, one core", f"{direct / one:.2f} of that"],
        ["The arena, two cores", f"{one / two:.2f} times one core"],
        [
            f"The same, while {SPECTATORS} spectators poll a bracket of 128",
            f"{two / watched:.2f} of that; a poll takes {1000 * statistics.median(waits):.0f} ms",
        ],
        [
            f"Upload to first rating, on busy ladders, {UPLOADS} times",
            f"{statistics.median(uploads):.1f} s at the median, {max(uploads):.1f} s at most",
        ],
        [
            f"A worker's largest process after {few} games, and {2 * RUNS * games:,} more",
            f"{early:.0f} and {late:.0f} MB",
        ],
    ]
    report(
        f"{MATCHES} matches of {BOARDS} boards, {' against '.join(BOTS)}, median of {RUNS} runs",
        ["What", "Figure"],
        rows,
    )


if __name__ == "__main__":
    main()
