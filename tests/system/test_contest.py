"""A short form of `benchmarks.contest`, which asserts shares and order instead of times.

It runs on SQLite. The storm plays a tournament on PostgreSQL, and the benchmark uses both.
"""

import socket
import sqlite3
from contextlib import ExitStack, closing

import pytest

from tests.sandbox_needs import need_bubblewrap
from tests.support import eventually
from tests.system.arena import Arena, alive
from tests.system.contest import Contest
from tests.system.students import Browser, write_bots

pytestmark = pytest.mark.slow

ENTRANTS, SLOTS, ROUNDS = 24, 2, 4


def test_a_class_goes_from_sign_up_to_the_podium_through_a_crash(tmp_path):
    need_bubblewrap()
    *bots, late_bot = write_bots(tmp_path / "bots", ENTRANTS + 1, broken=2)
    with Arena(tmp_path, "--cores", str(SLOTS), SPAR_LEASE_SECONDS=6) as arena:
        contest = Contest(arena, bots, rush_seconds=0, rounds=ROUNDS, boards=4)
        outcome = contest.run(late_bot, timeout=400)

    # Slots that claim together may be logged in either order.
    assert outcome.most_overtaken() <= SLOTS
    assert outcome.most_builds_before_a_check() <= SLOTS
    assert all(upload.verdict for upload in outcome.uploads)
    assert {poll.status for poll in outcome.polls if poll.started < outcome.started} <= {200, 204}

    assert 0.8 <= outcome.share_while_it_had_work() < 1
    assert outcome.started < outcome.killed < outcome.finished
    working = {bot.name for bot in bots if bot.kind != "broken"}
    assert {row["bot"] for row in outcome.standings} == working
    assert {row["won"] + row["drawn"] + row["lost"] for row in outcome.standings} == {ROUNDS}
    assert outcome.standings[0]["points"] == max(row["points"] for row in outcome.standings)
    assert outcome.standings[0]["bot"] in outcome.podium


def stall(stack, arena, count):
    """Start sign-in requests that never finish sending. Each of them occupies a thread."""
    root = "POST /account/sign-in/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n"
    root += (
        f"Cookie: csrftoken={'a' * 32}\r\nContent-Type: application/x-www-form-urlencoded\r\n\r\n"
    )
    for _ in range(count):
        stack.enter_context(socket.create_connection(("127.0.0.1", arena.port))).sendall(
            root.encode()
        )


def test_slow_requests_leave_room_for_people_and_never_hold_up_the_worker(tmp_path):
    with Arena(tmp_path, SPAR_WEB_PROCESSES=2) as arena, ExitStack() as stack:
        stall(stack, arena, 16)
        Browser(arena.url).sign_up("student", then="/bots/new/")

        stall(stack, arena, 200)
        database = stack.enter_context(closing(sqlite3.connect(arena.data / "spar.sqlite3")))

        def games():
            return database.execute("SELECT count(*) FROM games_game").fetchone()[0]

        before = games()
        eventually(lambda: games() > before + 20)

        # Their threads are still waiting for those requests.
        processes = arena.processes()
        arena.process.kill()
        eventually(lambda: not alive(processes), seconds=20)
