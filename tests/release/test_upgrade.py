"""Today's `spar up` starts on the release's data folder, and finishes the work that was queued."""

import sys

import pytest

from tests.release.client import SHORT_RULES, Client
from tests.release.interface import recorded, submit_keys, unpack_arena
from tests.sandbox_needs import need_bubblewrap
from tests.support import eventually
from tests.system.arena import Arena

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    need_bubblewrap()
    folder = tmp_path_factory.mktemp("upgrade")
    stored = unpack_arena(folder)
    # The recorded games grow older every day, and must not expire.
    settings = {"SPAR_KEEP_REPLAYS_DAYS": 0, "SPAR_KEEP_LOGS_DAYS": 0}
    # The expert is installed, but its ladder games would only slow the tests.
    settings |= {"SPAR_INSTALL_EXPERT": True, "SPAR_SEARCH_SHARE": 0}
    with Arena(folder, **settings) as arena:
        arena.tokens = stored["tokens"]
        arena.before = {
            path.removeprefix("/api/v1/"): answer["body"]
            for who in ["visitor", "ada"]
            for path, answer in stored["answers"][who].items()
        }
        yield arena
    assert "Traceback" not in arena.output


@pytest.fixture
def ada(arena):
    with Client(arena.url, arena.tokens["ada"]) as client:
        yield client


def test_the_queued_build_gets_its_verdict(arena, ada):
    path = "bots/echo/versions/1/"
    assert arena.before[path]["state"] == "building"
    eventually(lambda: ada.api(path)["state"] in ("ready", "failed"))
    assert ada.api(path)["state"] == "ready"
    # Whole games on the classic ladder would only slow the tests that follow.
    with Client(arena.url, arena.tokens["ben"]) as ben:
        ben.api("bots/echo/", "PATCH", retired=True)


def test_the_running_tournament_finishes_and_keeps_its_earlier_results(arena, ada):
    path = "tournaments/running/"
    assert arena.before[path]["state"] == "running"
    eventually(lambda: ada.api(path)["state"] == "finished")
    assert [row["rank"] for row in ada.results(f"{path}standings/")][:2] == [1, 2]
    fixtures = {each["key"]: each for each in ada.results(f"{path}fixtures/")}
    assert [each["stage"] for each in fixtures.values()] == ["settled"] * 7
    for old in arena.before[f"{path}fixtures/"]["results"]:
        assert old["match"] in (None, fixtures[old["key"]]["match"])
        if old["stage"] == "settled":
            ranks = [side["rank"] for side in fixtures[old["key"]]["sides"]]
            assert ranks == [side["rank"] for side in old["sides"]]


def test_the_challenge_continues(arena, ada):
    path = "challenges/2/"
    assert arena.before[path]["ended_at"] is None
    eventually(lambda: ada.api(path)["games"] > arena.before[path]["games"])
    ada.post(f"/api/v1/{path}stop/")


def test_stored_checks_still_count(arena, ada):
    ada.api("tournaments/", "POST", name="later", format="swiss", rules=SHORT_RULES)
    assert ada.api("tournaments/later/entries/", "POST", bot="alpha")["status"] == "ready"
    ada.api("ladders/classic/entries/", "POST", bot="alpha")
    assert ada.api("ladders/classic/entries/alpha/")["check"] == "passed"
    ada.api("ladders/classic/entries/alpha/", "DELETE")

    def statuses():
        return {each["bot"]: each["status"] for each in ada.results("tournaments/open/entries/")}

    assert [statuses()[bot] for bot in ["bravo", "charlie"]] == ["ready", "ready"]
    # A house bot whose source has changed since the release gets a new version, and so a new check.
    eventually(lambda: statuses()["house:random"] == "ready")
    # The release checked each live version twice: under the classic rules, and the short ones.
    for user, version in [("ada", "alpha/versions/3"), ("ben", "bravo/versions/1")]:
        with Client(arena.url, arena.tokens[user]) as owner:
            checks = owner.results(f"bots/{version}/checks/")
        assert [check["state"] for check in checks] == ["passed", "passed"]


def test_old_heartbeat_rows_raise_no_alarm(ada):
    def alarms():
        # A full disk is this machine's problem.
        return [alarm for alarm in ada.api("status/")["troubles"] if "disk" not in alarm]

    eventually(lambda: not alarms(), 30, f"these alarms end: {alarms()}")


def test_the_scheduler_leaves_the_other_tournaments_as_they_were(arena, ada):
    for slug in ["league", "knockout", "held-back", "paused", "open"]:
        path = f"tournaments/{slug}/"
        for key in ["state", "revealed"]:
            assert arena.get(f"/api/v1/{path}")[key] == arena.before[path][key]
    for slug in ["league", "knockout"]:
        path = f"tournaments/{slug}/standings/"
        ranks = {row["bot"]: row["rank"] for row in ada.results(path)}
        assert ranks == {row["bot"]: row["rank"] for row in arena.before[path]["results"]}


@pytest.mark.parametrize(("slug", "action"), [("held-back", "reveal"), ("paused", "resume")])
def test_an_organiser_can_bring_a_waiting_tournament_to_its_end(ada, slug, action):
    ada.api(f"tournaments/{slug}/{action}/", "POST")
    eventually(lambda: ada.api(f"tournaments/{slug}/")["state"] == "finished")
    assert len(ada.results(f"tournaments/{slug}/standings/")) == 4


def test_the_expert_joins_the_old_ladders(ada):
    eventually(lambda: ada.api("ladders/classic/entries/house:expert/")["check"] == "passed")


def test_the_json_of_submit_keeps_its_keys(arena):
    keys = submit_keys(sys.executable, arena.folder, arena.url, arena.tokens["ada"])
    assert set(recorded("json_keys")["submit"]) <= set(keys)
