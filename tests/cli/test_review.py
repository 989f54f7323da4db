"""`spar review`, and reviews in `spar view` and `spar report`."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from msgspec.structs import replace

from matches.replay import encode
from matches.review import files
from matches.review.files import ReviewStore
from tests.cli.test_help import LIST_IMPORTS
from tests.support import SPAR, clean_environment, eventually
from tests.viewer.made_up_reviews import store_review
from tests.viewer.sample_games import make_game_without_deal, play_board

NAMES = ("<b>ada</script>\x1b[31m", "bold")
GAMES = play_board(names=NAMES)
SHORT = play_board("classic", "max_rounds=1")[0]
QUICK = "--effort", "0.01"


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games").mkdir()
    for replay in GAMES:
        (tmp_path / f"games/{replay.table}.json").write_bytes(encode(replay))
    (tmp_path / "short.json").write_bytes(encode(SHORT))
    return ReviewStore()


@pytest.fixture
def reviewed(store):
    for replay in GAMES:
        store_review(store, replay)


def test_each_seat_is_computed_once_and_the_parts_make_the_whole(run_spar, store):
    def review(*arguments):
        result = run_spar("review", "short.json", "--json", *QUICK, *arguments)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["decisions"], "Reviewing" in result.stderr

    west, _ = review("--seat", "West")
    both, is_computed = review("--seat", "1", "--seat", "2")
    assert is_computed and {each["seat"] for each in both} == {1, 2}
    assert review("--seat", "1") == (west, False)
    for each in both:
        action = SHORT.rounds[each["round"] - 1].actions[each["index"]]
        assert (each["seat"], each["played"]) == (action.seat, action.action)
        assert each["best"] == each["values"][0]["action"] and each["loss"] >= 0
        assert each["mark"] in (None, "inaccuracy", "mistake", "blunder")

    [file] = store.folder.iterdir()
    file.write_bytes(file.read_bytes()[:-20])
    assert review("--seat", "1", "--seat", "2") == (both, True)


def test_a_lower_effort_or_another_analyst_is_shown_but_computed_again(
    run_spar, store, reviewed, monkeypatch
):
    assert store.find_missing(GAMES[0], [0], 1) == {}
    assert store.find_missing(GAMES[0], [0], 2) == {1: [0], 2: [0]}
    assert run_spar("report", "games").stderr == ""
    monkeypatch.setattr(files, "identify_analyst", lambda: "a later one")
    assert store.find_missing(GAMES[0], [0], 1) == {1: [0], 2: [0]}
    result = run_spar("report", "games")
    assert "What its decisions cost" in result.stdout and "add --review" in result.stderr


def test_a_review_follows_its_game_and_not_its_file(run_spar, reviewed, tmp_path):
    archive = shutil.make_archive("all", "zip", "games")
    result = run_spar("review", archive)
    assert result.stderr == "" and "all.zip:0.json" in result.stdout
    assert "unpack the archive" in result.stdout
    assert "has the game's review" in run_spar("view", "games/0.json").stdout
    shutil.copy("short.json", "games/0.json")
    assert "review" not in run_spar("view", "games/0.json").stdout


def test_a_game_that_two_bots_played_alike_is_computed_once(run_spar, tmp_path):
    swapped = replace(SHORT, seats=[*SHORT.seats[1:], SHORT.seats[0]])
    (tmp_path / "again.json").write_bytes(encode(swapped))
    result = run_spar("review", "short.json", "again.json", "--bot", "ada", "--json", *QUICK)
    assert "Reviewing 1 round " in result.stderr
    seats = [(each["replay"], each["seat"]) for each in json.loads(result.stdout)["players"]]
    assert seats == [("short.json", 0), ("short.json", 2), ("again.json", 1), ("again.json", 3)]


def test_a_bot_under_two_sets_of_rules_has_rows_that_name_them(run_spar, store, reviewed, tmp_path):
    solo = play_board("solo", names=(*NAMES, "c", "d"))[0]
    store_review(store, solo)
    (tmp_path / "solo.json").write_bytes(encode(solo))
    printed = run_spar("review", "games", "solo.json").stdout
    assert re.findall(r"^bold +(\w+) max_rounds=2 ", printed, re.MULTILINE) == ["classic", "solo"]
    assert "Rules" not in run_spar("review", "games").stdout


def test_a_cache_that_cannot_be_written_loses_no_result(run_spar, tmp_path):
    (tmp_path / "cache").touch()
    result = run_spar("review", "games/0.json", "--seat", "0", "--cores", "1", "--json", *QUICK)
    assert {each["round"] for each in json.loads(result.stdout)["decisions"]} == {1, 2}
    assert result.stderr.count("cannot be saved") == 1


def test_ctrl_c_keeps_the_finished_rounds_and_leaves_no_process(store, tmp_path):
    long_game = play_board("classic", "max_rounds=200", "target=5000")[0]
    (tmp_path / "long.json").write_bytes(encode(long_game))
    process = subprocess.Popen(
        [*SPAR, "review", "long.json", "--seat", "0", "--cores", "2", "--json", *QUICK],
        env=clean_environment(XDG_CACHE_HOME=tmp_path / "cache"),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    saved = eventually(lambda: store.find(long_game))
    children = psutil.Process(process.pid).children()
    assert len(children) == 2
    os.killpg(process.pid, signal.SIGINT)
    printed, messages = process.communicate()
    assert process.returncode == 130 and "Traceback" not in messages
    assert not any(child.is_running() for child in children)
    result = json.loads(printed)
    assert not result["games"][0]["finished"] and len(result["rounds"]) >= len(saved.rounds)
    assert 1 not in store.find_missing(long_game, [0], 0.01)


def test_the_printed_commands_lead_to_the_worst_decision(run_spar, reviewed):
    printed = run_spar("review", "games/0.json", "--worst", "1").stdout
    assert "\x1b" not in printed and printed.count("Blunder in round") == 1
    decisions = json.loads(run_spar("review", "games/0.json", "--json").stdout)["decisions"]
    worst = max(decisions, key=lambda each: each["loss"])
    watch, ask = (shlex.split(line) for line in re.findall(r"(?:Watch|Ask) +spar (.*)", printed))
    assert f"0.html#{worst['fragment']}\n" in run_spar(*watch).stdout
    ask[1] = "house:random"
    answer = json.loads(run_spar(*ask, "--sandbox", "none", "--json").stdout)
    assert (answer["request"]["seat"], answer["played"]) == (worst["seat"], worst["played"])
    assert " ".join(answer["request"]["hand"]) in printed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_json_saved_beside_the_replays_is_not_taken_for_one(run_spar, reviewed, tmp_path, encoding):
    printed = run_spar("review", "games", "--json").stdout
    (tmp_path / "games/review.json").write_text(printed, encoding)
    assert "2 replays are valid" in run_spar("verify", "games").stdout
    assert run_spar("report", "games").stderr == ""
    assert "not a Spar replay" in run_spar("review", "games/review.json").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("review games --seat 4", "or 0 to 3"),
        ("review games --bot nobody", "No bot named 'nobody'"),
        ("report games --review --bot nobody", "No bot named 'nobody'"),
        ("review games/0.json --bot bold --seat 0", "No game has that bot in that seat"),
        ("review games --effort nan", "must be a number"),
        ("view games --effort 4", "need --review"),
        ("view games --round 1", "need one replay"),
        ("view short.json --step 1", "needs --round"),
        ("view short.json --round 2", "no round 2"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(run_spar, store, arguments, message):
    result = run_spar(*arguments.split())
    assert result.returncode == 2 and message in result.stderr
    assert not store.folder.exists()


def test_too_many_games_are_refused_and_one_with_no_deal_is_empty(run_spar, monkeypatch, tmp_path):
    monkeypatch.setattr("spar.reviewing.MAX_GAMES", 1)
    for command in ["review"], ["report", "--review"]:
        assert "At most 1 games" in run_spar(*command, "games").stderr
    (tmp_path / "none.json").write_bytes(encode(make_game_without_deal()))
    assert json.loads(run_spar("review", "none.json", "--json").stdout)["decisions"] == []
    assert run_spar("review", "none.json").stdout == "No decision has been reviewed.\n"


def test_report_computes_only_the_chosen_bot_and_view_the_rest(run_spar):
    result = run_spar("report", "short.json", "--review", "--bot", "ada", "--json", *QUICK)
    [bot] = json.loads(result.stdout)["bots"]
    assert (bot["review"]["games"], bot["review"]["hands"]) == (1, 2)
    assert "a part of the game's review" in run_spar("view", "short.json").stdout
    assert "has the game's review" in run_spar("view", "short.json", "--review", *QUICK).stdout


def test_saved_reviews_are_shown_without_numpy(reviewed, tmp_path):
    command = [sys.executable, "-c", LIST_IMPORTS, "report", "games", "--review", "--output", "r"]
    environment = clean_environment(XDG_CACHE_HOME=tmp_path / "cache")
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert "Worst decisions" in result.stdout and "numpy" not in result.stderr.split()


def test_a_worst_decision_in_the_report_opens_with_its_review(run_spar, reviewed, page, tmp_path):
    result = run_spar("report", "games", "--bot", "bold", "--output", "r.html", "--json")
    worst = json.loads(result.stdout)["bots"][0]["review"]["worst_decisions"][0]
    page.goto((tmp_path / "r.html").as_uri())
    page.locator(".c-card", has_text="Worst decisions").get_by_role("link").first.click()
    page.get_by_role("tab", name="Review", selected=True).wait_for()
    page.get_by_role("tabpanel").get_by_text(f"{worst['loss']:.0f} points").first.wait_for()
