"""Live tables in a real arena, with sandboxed bots, while its parts are killed and restarted."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

from matches import replay
from matches.protocol import rebuild_requests
from tests.sandbox_needs import need_bubblewrap
from tests.support import eventually
from tests.system.arena import Arena, alive

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

# It logs a hash of each line that it is sent, and crashes in a game to 77.
BOT = """\
import hashlib, json, sys

for line in sys.stdin:
    print(hashlib.sha256(line.encode()).hexdigest()[:8], file=sys.stderr, flush=True)
    message = json.loads(line)
    if message["type"] == "hello":
        target = message["rules"]["target"]
    if message["type"] == "play" and target == 77:
        raise RuntimeError("unlucky target")
    if "legal" in message:
        action = 3 if message["type"] == "bid" else message["legal"][-1]
        print(json.dumps({"id": message["id"], "action": action, "note": "hm"}), flush=True)
"""
SET_UP = """
    from django.utils import timezone
    from arena.accounts import tokens
    Ladder.objects.update(closed_at=timezone.now())
    answer = tokens.issue(User.objects.create_user("author"), "tests")[1]
"""


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    need_bubblewrap()
    with Arena(tmp_path_factory.mktemp("tables"), SPAR_LEASE_SECONDS="5") as arena:
        arena.author = {"Authorization": f"Bearer {arena.shell(SET_UP)}"}
        with connect(arena, arena.author) as author:
            author.post("bots/", data={"name": "shark"}, files={"file": ("bot.py", BOT)})
            eventually(lambda: author.get("bots/shark/versions/1/").json()["state"] == "ready", 400)
        yield arena


def connect(arena, headers=None):
    url = f"{arena.url}/api/v1/"
    return httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)


def create(client, **body):
    return f"tables/{client.post('tables/', json=body).raise_for_status().json()['id']}/"


def wait_for_turn(client, url):
    def get_if_due():
        table = client.get(url).json()
        return table if table["request"] or table["state"] != "playing" else None

    return eventually(get_if_due)


def answer(client, url, request):
    action = 3 if request["type"] == "bid" else request["legal"][0]
    return client.post(url + "actions/", json={"id": request["id"], "action": action})


def play(client, url, turns=1000):
    """Play some turns, and return the table when it is the person's turn again or it is over."""
    for _ in range(turns):
        if not (request := wait_for_turn(client, url)["request"]):
            break
        answer(client, url, request).raise_for_status()
    return wait_for_turn(client, url)


def find_bots(arena):
    def is_bot(process):
        with suppress(psutil.Error):
            return process.name() == "bwrap"

    return [process for process in arena.processes() if is_bot(process)]


def test_a_bot_is_sent_what_it_would_be_in_a_match_and_ends_with_the_game(arena):
    with connect(arena, arena.author) as author:
        seats = ["me", "shark", "house:search", "shark#1"]
        url = create(author, rules={"max_rounds": 2}, seats=seats)
        request = play(author, url, 2)["request"]
        author.post(url + "hint/")
        assert eventually(lambda: author.get(url).json()["hint"]["action"]) in request["legal"]

        together = threading.Barrier(4)

        def click(_):
            together.wait()
            return answer(author, url, request).status_code

        with ThreadPoolExecutor(4) as pool:
            assert sorted(pool.map(click, range(4))) == [200, 409, 409, 409]

        assert play(author, url)["state"] == "finished"
        game = replay.decode(author.get(url + "replay/").content)
        replay.verify(game)
        assert {a.note for a in game.rounds[0].actions if a.seat == 1} == {"hm"}
        hashes = [hashlib.sha256(line).hexdigest()[:8] for line in rebuild_requests(game, 1)]
        eventually(lambda: not find_bots(arena))
        eventually(lambda: len(author.get(url + "seats/1/log/").text.split()) >= len(hashes))
        assert author.get(url + "seats/1/log/").text.split() == hashes


def test_a_bot_that_crashes_is_replaced_and_its_owner_can_read_why(arena):
    with connect(arena) as guest, connect(arena, arena.author) as author:
        url = create(
            guest, rules={"table": "two", "max_rounds": 1}, target=77, seats=["me", "shark"]
        )
        table = play(guest, url)
        assert (table["state"], table["seats"][1]["stand_in"]["reason"]) == ("finished", "fault")
        assert "unlucky" not in json.dumps(table)
        notices = author.get("notices/").json()["results"]
        assert any("shark v1 had a fault" in notice["text"] for notice in notices)
        assert "RuntimeError: unlucky target" in author.get(url + "seats/1/log/").text


def test_a_game_goes_on_after_its_worker_is_killed_and_after_a_restart(arena):
    with connect(arena) as guest:
        url = create(guest, rules={"max_rounds": 1})
        play(guest, url, 3)
        bots = find_bots(arena)
        children = psutil.Process(arena.process.pid).children()
        (worker,) = (child for child in children if "matches.worker" in child.cmdline())
        worker.kill()
        eventually(lambda: not alive(bots))
        before = play(guest, url, 3)

        arena.stop()
        arena.start()
        after = guest.get(url).json()
        assert (after["request"], after["view"]) == (before["request"], before["view"])
        table = play(guest, url)
        assert [seat["stand_in"] for seat in table["seats"]] == [None] * 4
        replay.verify(replay.decode(guest.get(url + "replay/").content))
    assert "Traceback" not in arena.log
