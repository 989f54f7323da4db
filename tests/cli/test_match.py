import json
import os
import pty
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.sandbox_needs import need_bubblewrap
from tests.support import SHORTEST_BOT, SPAR, clean_environment, eventually, spar

QUICK = ["--set", "max_rounds=1", "--move-ms", "1000"]
SLEEPY = """
import time
print('{"id": 1, "action": "ready"}', flush=True)
time.sleep(999)
"""
RUDE = r"""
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
    (tmp_path / "[b]rude\x1b" / "bot.py").write_text(RUDE)
    (tmp_path / "sleepy.py").write_text(SLEEPY)


def test_json_has_every_game_in_order_and_the_replays_agree(tmp_path):
    bots = ["short.py", "house:rulebook", "short.py"]
    options = ["--rules", "three", "--boards", 8, "--cores", 2, "--replays", "a/b", "--json"]
    run = spar("match", *bots, *QUICK, *options)
    document = json.loads(run.stdout)
    assert (run.returncode, run.stderr) == (0, "")
    assert document["bots"] == ["short", "rulebook", "short-2"]
    assert [(game["board"], game["table"]) for game in document["games"]] == [
        (board, table) for board in range(1, 9) for table in range(3)
    ]
    replays = [json.loads(path.read_text()) for path in sorted((tmp_path / "a/b").iterdir())]
    for game, replay in zip(document["games"], replays, strict=True):
        assert game == {key: replay[key] for key in ("board", "table", "seats", "result")}
        assert replay["match"]["seed"] == document["seed"]
    assert [row["stats"]["games"] for row in document["standings"]] == [24] * 3


def test_a_seed_gives_the_same_games_in_any_sandbox_and_on_any_number_of_cores():
    def results(*options):
        match = ["house:rulebook", "house:random", "--boards", 2, "--seed", "ø", "--json"]
        games = json.loads(spar("match", *match, *QUICK, *options).stdout)["games"]
        return [game["result"] for game in games]

    assert results("--cores", 1) == results("--cores", 2, "--sandbox", "none")


def test_a_process_plays_all_the_games_of_its_table_however_many_cores_are_idle():
    run = spar("match", "short.py", "short.py", *QUICK, "--boards", 8, "--cores", 4, "--json")
    games = json.loads(run.stdout)["games"]
    fresh = [game["board"] for game in games if "first_id" not in game["seats"][0]]
    assert fresh == [1, 1]


def test_a_fault_is_a_result_and_is_explained_once_in_harmless_text(tmp_path):
    run = spar("match", "[b]rude\x1b", "short.py", "--boards", 2, "--logs", "logs")
    assert run.returncode == 0
    assert run.stdout.count("It exited with status 3") == 1
    assert r"\x1b]0;owned\x07[bold red]markup" in run.stdout
    assert r"short beat [b]rude\x1b by 4 games to 0." in run.stdout
    assert "4 no_start" in run.stdout
    assert "\x1b" not in run.stdout + run.stderr
    assert "markup" in (tmp_path / "logs/board-0002-table-1-seat-1.log").read_text()


def test_on_a_terminal_there_is_a_progress_bar():
    ours, theirs = pty.openpty()
    command = [*SPAR, "match", "short.py", "short.py", "--boards", "1", "--json", *QUICK]
    environment = clean_environment(TERM="xterm")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as run:
        os.close(theirs)
        drawn = b""
        with suppress(OSError):  # A terminal's end is an error.
            while more := os.read(ours, 65536):
                drawn += more
        os.close(ours)
        assert b"2/2" in drawn
        assert len(json.load(run.stdout)["games"]) == 2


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
def test_a_wrong_call_says_what_is_wrong(arguments, status, words):
    run = spar("match", *arguments, "--json")
    assert (run.returncode, run.stdout) == (status, "")
    assert words in run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [
        (os.killpg, signal.SIGINT, 130),
        (os.killpg, signal.SIGTERM, 143),
        (os.kill, signal.SIGKILL, -9),
    ],
    ids=["Ctrl-C", "SIGTERM to the group", "kill -9"],
)
def test_however_it_is_ended_nothing_is_left(tmp_path_factory, send, number, status):
    scratch = tmp_path_factory.mktemp("scratch")
    match = psutil.Popen(
        [*SPAR, "match", "sleepy.py", "sleepy.py", "--bank-ms", "900000", "--cores", "2"],
        stderr=subprocess.PIPE,
        env=clean_environment(TMPDIR=scratch),
        start_new_session=True,
    )

    def bots_running():
        with suppress(psutil.Error):
            family = match.children(recursive=True)
            return sum(each.name() == "python3" for each in family) >= 8 and family

    def is_gone(process):
        with suppress(psutil.Error):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    try:
        family = eventually(bots_running)
        send(match.pid, number)
        assert match.communicate()[1] == b""
    finally:
        with suppress(psutil.Error):
            match.kill()
    assert match.returncode == status
    eventually(lambda: all(map(is_gone, family)))
    assert list(scratch.iterdir()) == []


def test_a_referee_that_is_killed_is_the_hosts_failure_and_no_bots_fault():
    command = [*SPAR, "match", "sleepy.py", "sleepy.py", "--bank-ms", "900000", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    match = psutil.Popen(command, env=clean_environment(), **pipes)

    def referees():
        with suppress(psutil.Error):
            twins = [child for child in match.children() if child.cmdline() == match.cmdline()]
            return [twin for twin in twins if twin.children()]

    eventually(referees)[0].kill()
    assert match.communicate() == ("", "spar match: A referee's process ended in mid-game.\n")
    assert match.returncode == 1
