import json
import subprocess
import sys

import pytest

from matches.replay import encode
from tests.matches.games import play_games
from tests.support import SHORTEST_BOT, SPAR, spar


@pytest.fixture
def replay(tmp_path):
    path = tmp_path / "game.json"
    path.write_bytes(encode(play_games(rounds=12)[0].replay))
    return path


def test_the_lines_can_be_piped_into_a_bot(replay):
    lines = spar("requests", replay, "--seat", 3, "--until", 20).stdout
    bot = subprocess.run(
        [sys.executable, "-c", SHORTEST_BOT], input=lines, text=True, capture_output=True
    )
    assert [json.loads(line)["id"] for line in bot.stdout.splitlines()] == list(range(1, 21))
    assert json.loads(lines.splitlines()[0])["seat"] == 3


def test_a_closed_pipe_prints_no_error(replay):
    command = [*SPAR, "requests", replay, "--seat", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        assert run.stderr.read() == b""


def test_an_unknown_seat_is_a_usage_error_that_lists_the_seats(run_spar, replay):
    result = run_spar("requests", replay, "--seat", 4)
    assert result.returncode == 2
    assert "0 (bot0), 1 (bot1), 2 (bot0), 3 (bot1)" in result.stderr


def test_a_damaged_replay_gives_a_one_line_error(run_spar, replay):
    replay.write_bytes(replay.read_bytes()[:500])
    result = run_spar("requests", replay, "--seat", 0)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "spar requests: This replay is damaged: it is cut off.\n"
