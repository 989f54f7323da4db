"""`spar up`, from its first start to its last Ctrl-C."""

import socket

import httpx
import pytest
from playwright.sync_api import expect

from tests.sandbox_needs import need_bubblewrap
from tests.support import SHORTEST_BOT, eventually, spar
from tests.system.arena import Arena, alive

pytestmark = pytest.mark.slow

STANDINGS = "/api/v1/ladders/classic/standings/"


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    (folder / "spades.py").write_text("raise SystemExit('a file of the user, not the engine')")
    with Arena(folder) as arena:
        arena.first_output = arena.output
        yield arena


def finished_match_ids(arena):
    return {m["id"] for m in arena.get("/api/v1/matches/", state="finished")["results"]}


def assert_plays_a_match(arena):
    """Queue a match, and wait until it is finished."""
    match = arena.shell("""
        from tests.site.factories import make_match
        bots = Bot.objects.filter(name__in=["house:random", "house:rulebook"])
        answer = make_match(*bots, kind="challenge").pk
    """)
    eventually(lambda: arena.get(f"/api/v1/matches/{match}/")["state"] == "finished")


def find_child(arena, word):
    supervisor = arena.processes()[0]
    return next(process for process in supervisor.children() if word in process.cmdline())


def test_house_bots_play_at_once_and_the_rulebook_anchors_the_ladder(arena):
    def rated():
        rows = {row["bot"]: row for row in arena.get(STANDINGS)["results"] if row["games"]}
        if not {"house:random", "house:rulebook"} <= set(rows):
            return None
        # Until a chain of matches links it to the anchor, its interval is thousands wide.
        return rows["house:random"]["elo_high"] < 1500 and rows

    rows = eventually(rated)
    assert rows["house:rulebook"]["elo"] == 1500
    random = rows["house:random"]
    assert random["elo_low"] < random["elo"] < random["elo_high"]
    assert arena.get("/healthz") == {"status": "ok"}


def test_a_newcomer_uploads_the_shortest_bot_sees_it_ranked_and_steps_through_a_game(arena, page):
    need_bubblewrap()
    page.goto(arena.url)
    page.get_by_role("link", name="Put a bot on the ladder").click()
    page.get_by_label("Name").fill("newcomer")
    page.get_by_label("Password", exact=True).fill("thirteen tricks")
    page.get_by_label("Repeat the password").fill("thirteen tricks")
    page.get_by_role("button", name="Sign up").click()
    bot = {"name": "shortest.py", "mimeType": "text/x-python", "buffer": SHORTEST_BOT.encode()}
    page.locator("input[name=file]").set_input_files(bot)
    page.get_by_role("button", name="Upload and check").click()
    page.get_by_role("link", name="See it on the ladder").click()

    def rated():
        rows = arena.get(STANDINGS)["results"]
        return next((row for row in rows if row["bot"] == "shortest" and row["games"]), None)

    assert eventually(rated)["elo"] < 1500
    page.goto(f"{arena.url}/matches/?bot=shortest&state=finished")
    page.locator("main tbody a[href^='/matches/']").first.click()
    page.get_by_role("link", name="Watch a game").click()
    trick = page.locator(".v-table:not([hidden]) [data-pile^=trick]")
    page.get_by_label("Position").fill("4")
    for cards in (1, 2, 3, 4):
        page.keyboard.press("ArrowRight")
        expect(trick).to_have_count(cards)


def test_the_printed_sign_in_works(arena):
    sign_in = {"username": "admin", "password": arena.admin_password, "name": "test"}
    assert httpx.post(f"{arena.url}/api/v1/tokens/", json=sign_in, trust_env=False).is_success


def test_the_worker_has_none_of_the_sites_settings_and_opens_none_of_its_files(arena):
    worker = find_child(arena, "matches.worker")
    for process in [worker, *worker.children()]:
        assert not {"SPAR_DATA", "DJANGO_SETTINGS_MODULE"} & set(process.environ())
    assert not [file for file in worker.open_files() if "sqlite" in file.path]


def test_the_log_names_each_job(arena):
    eventually(lambda: "job 1, attempt 1: done" in arena.log)
    assert "INFO" not in arena.output


def test_a_second_arena_on_the_same_data_is_refused(arena):
    second = spar("up", "--port", "0", "--data", arena.data)
    assert second.returncode == 1
    assert "already running" in second.stderr
    assert f"(process {arena.process.pid})" in second.stderr


@pytest.mark.parametrize("part", ["gunicorn", "scheduler", "matches.worker"])
def test_it_survives_the_killing_of_any_part(arena, part):
    victim = find_child(arena, part)
    processes = [victim, *victim.children(recursive=True)]
    victim.kill()
    eventually(lambda: not alive(processes))
    assert_plays_a_match(arena)


def test_it_continues_after_the_supervisor_was_killed_and_leaves_nothing_behind(arena):
    before, processes = finished_match_ids(arena), arena.processes()
    arena.process.kill()
    arena.process.wait()
    (arena.data / "broker" / "messages" / "1_half.spar.msg").write_text('{"body": "')
    arena.start()
    eventually(lambda: not alive(processes))
    assert before and all(arena.get(f"/api/v1/matches/{match}/") for match in before)
    assert_plays_a_match(arena)


def test_ctrl_c_leaves_no_process_and_the_next_run_has_the_same_data(arena):
    before, processes = finished_match_ids(arena), arena.processes()
    arena.stop()
    assert arena.process.returncode == 0
    assert "Traceback" not in arena.output
    eventually(lambda: not alive(processes), seconds=10)
    arena.start()
    assert "password" in arena.first_output
    assert "password" not in arena.output
    assert arena.get(f"/api/v1/matches/{min(before)}/")["state"] == "finished"


def test_a_taken_port_is_one_clear_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = spar("up", "--port", port, "--data", tmp_path)
    assert (refused.returncode, refused.stdout) == (1, "")
    [line] = refused.stderr.splitlines()
    assert line.startswith(f"spar up: Port {port} is in use.")
