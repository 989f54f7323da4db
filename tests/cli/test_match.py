import json
import os
import pty
import re
import signal
import subprocess
from contextlib import suppress
from statistics import fmean

import psutil
import pytest

from matches.replay import read
from matches.summary import board_results, summarise
from tests.sandbox_needs import need_bubblewrap
from tests.support import SHORTEST_BOT, SPAR, clean_environment, eventually, spar

QUICK = ["--set", "max_rounds=1", "--move-ms", "1000"]
NEVER_BIDS = """
import time
print('{"id": 1, "action": "ready"}', flush=True)
time.sleep(999)
"""
PRINTS_CONTROL_CODES = r"""
import sys
print("\x1b]0;owned\x07[bold red]markup", file=sys.stderr)
sys.exit(3)
"""


@pytest.fixture(autouse=True)
def bots(tmp_path, monkeypatch):
    need_bubblewrap()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.py").write_text(SHORTEST_BOT)
    (tmp_path / "[b]rude\x1b").mkdir()
    (tmp_path / "[b]rude\x1b" / "bot.py").write_text(PRINTS_CONTROL_CODES)
    (tmp_path / "sleepy.py").write_text(NEVER_BIDS)


def test_json_has_every_game_in_order_and_the_replays_agree(tmp_path):
    bots = ["short.py", "house:rulebook", "short.py"]
    options = ["--rules", "three", "--boards", 8, "--cores", 2, "--replays", "a/b", "--json"]
    result = spar("match", *bots, *QUICK, *options)
    document = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (0, "")
    assert document["bots"] == ["short", "rulebook", "short-2"]
    assert [(game["board"], game["table"]) for game in document["games"]] == [
        (board, table) for board in range(1, 9) for table in range(3)
    ]
    replays = [json.loads(path.read_text()) for path in sorted((tmp_path / "a/b").iterdir())]
    for game, replay in zip(document["games"], replays, strict=True):
        assert game == {key: replay[key] for key in ("board", "table", "seats", "result")}
        assert replay["match"]["seed"] == document["seed"]
    assert [row["stats"]["games"] for row in document["standings"]] == [24] * 3
    assert sum(row["win_share"] for row in document["standings"]) == pytest.approx(1, abs=0.001)
    leads = [
        board.points
        for board in board_results(summarise(read(path)) for path in (tmp_path / "a/b").iterdir())
    ]
    for row, own in zip(document["standings"], zip(*leads, strict=True), strict=True):
        assert row["points_per_deal"] == pytest.approx(fmean(own), abs=0.01)
        assert row["points_per_deal_low"] < row["points_per_deal"] < row["points_per_deal_high"]
        assert row["win_share_low"] <= row["win_share"] <= row["win_share_high"]


def test_partners_share_their_sides_intervals_and_a_partners_fault():
    bots = ["short.py", "short.py", "short.py", "[b]rude\x1b"]
    result = spar("match", *bots, *QUICK, "--boards", 1, "--json")
    standings = json.loads(result.stdout)["standings"]
    assert [(row["win_share"], row["points_per_deal"]) for row in standings] == [
        (1, None),
        (0, -550),
    ] * 2


@pytest.mark.parametrize(("cores", "number"), [(1, signal.SIGINT), (2, signal.SIGTERM)])
def test_a_stopped_match_keeps_and_reports_whole_boards(tmp_path, cores, number):
    options = ["--boards", "100000", "--cores", str(cores), "--replays", "games", "--json"]
    command = [*SPAR, "match", "short.py", "short.py", *QUICK, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=clean_environment()) as match:
        try:
            eventually((tmp_path / "games/board-0003-table-1.json").exists)
        finally:
            match.send_signal(number)
        document = json.load(match.stdout)
    assert match.returncode == 128 + number
    expected = [(board, table) for board in range(1, document["boards"] + 1) for table in (0, 1)]
    assert [(game["board"], game["table"]) for game in document["games"]] == expected
    saved = map(read, sorted((tmp_path / "games").iterdir()))
    assert [(replay.board, replay.table) for replay in saved] == expected
    assert document["standings"][0]["stats"]["games"] == len(expected) >= 6
    assert all("first_id" in game["seats"][0] for game in document["games"][2:])


def test_a_seed_gives_the_same_games_in_any_sandbox_and_on_any_number_of_cores():
    def results(*options):
        match = ["house:rulebook", "house:random", "--boards", 2, "--seed", "ø", "--json"]
        games = json.loads(spar("match", *match, *QUICK, *options).stdout)["games"]
        return [game["result"] for game in games]

    assert results("--cores", 1) == results("--cores", 2, "--sandbox", "none")


def test_a_process_plays_all_the_games_of_its_table_however_many_cores_are_idle():
    result = spar("match", "short.py", "short.py", *QUICK, "--boards", 8, "--cores", 4, "--json")
    games = json.loads(result.stdout)["games"]
    fresh = [game["board"] for game in games if "first_id" not in game["seats"][0]]
    assert fresh == [1, 1]


def test_a_fault_is_a_result_and_is_explained_once_with_control_codes_escaped(tmp_path):
    result = spar("match", "[b]rude\x1b", "short.py", "--boards", 2, "--logs", "logs")
    assert result.returncode == 0
    assert result.stdout.count("It exited with status 3") == 1
    assert r"\x1b]0;owned\x07[bold red]markup" in result.stdout
    assert r"short beat [b]rude\x1b by 4 games to 0." in result.stdout
    assert "4 no_start" in result.stdout
    assert re.search("95% interval +25% to 100% +0% to 75%", result.stdout)
    assert "\x1b" not in result.stdout + result.stderr
    assert "markup" in (tmp_path / "logs/board-0002-table-1-seat-1.log").read_text()


def test_on_a_terminal_there_is_a_progress_bar():
    controller, terminal = pty.openpty()
    command = [*SPAR, "match", "short.py", "short.py", "--boards", "2", "--json", *QUICK]
    environment = clean_environment(TERM="xterm")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as run:
        os.close(terminal)
        drawn = b""
        with suppress(OSError):  # Reading from a closed terminal raises an error.
            while chunk := os.read(controller, 65536):
                drawn += chunk
        os.close(controller)
        assert b"2/2" in drawn
        assert len(json.load(run.stdout)["games"]) == 4


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["short.py"], 2, "need 2 bots"),
        (["short.py", "shrot.py"], 2, "no file or folder 'shrot.py'"),
        (["a", "b", "c", "--rules", "three", "--set", "team_bidding=true"], 2, "needs partners"),
        (["a", "b", "--move-ms", "-1"], 2, "move_ms must be"),
        (["a", "b", "--boards", "0"], 2, "--boards"),
        (["short.py", "short.py", "--replays", "short.py/games"], 1, "Not a directory"),
    ],
)
def test_invalid_arguments_are_explained(run_spar, arguments, status, words):
    result = run_spar("match", *arguments, "--json")
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [
        (os.killpg, signal.SIGINT, 130),
        (os.killpg, signal.SIGTERM, 143),
        (os.kill, signal.SIGKILL, -9),
    ],
    ids=["Ctrl-C", "SIGTERM to the group", "kill -9"],
)
def test_a_signal_leaves_no_process_or_temporary_file(tmp_path_factory, send, number, status):
    scratch = tmp_path_factory.mktemp("scratch")
    match = psutil.Popen(
        [*SPAR, "match", "sleepy.py", "sleepy.py", "--bank-ms", "900000", "--cores", "2"],
        stderr=subprocess.PIPE,
        env=clean_environment(TMPDIR=scratch),
        start_new_session=True,
    )

    def bots_running():
        with suppress(psutil.Error):
            descendants = match.children(recursive=True)
            return sum(each.name() == "python3" for each in descendants) >= 8 and descendants

    def is_gone(process):
        with suppress(psutil.Error):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    try:
        descendants = eventually(bots_running)
        send(match.pid, number)
        assert match.communicate()[1] == b""
    finally:
        with suppress(psutil.Error):
            match.kill()
    assert match.returncode == status
    eventually(lambda: all(map(is_gone, descendants)))
    assert list(scratch.iterdir()) == []


def test_a_killed_referee_is_a_host_error_and_not_a_fault():
    command = [*SPAR, "match", "sleepy.py", "sleepy.py", "--bank-ms", "900000", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    match = psutil.Popen(command, env=clean_environment(), **pipes)

    def referees():
        with suppress(psutil.Error):
            forks = [child for child in match.children() if child.cmdline() == match.cmdline()]
            return [fork for fork in forks if fork.children()]

    eventually(referees)[0].kill()
    assert match.communicate() == ("", "spar match: A referee process ended during a game.\n")
    assert match.returncode == 1
