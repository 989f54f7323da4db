"""`spar ask`, also under a real pdb on a terminal."""

import json
import os
import pty
import select
import subprocess
from contextlib import contextmanager

import pytest

from matches.protocol import rebuild_requests
from matches.replay import encode
from spar.questions import find_question
from tests.matches.games import play_games
from tests.support import SPAR, clean_environment, spar

REPLAY = play_games()[0].replay
ASKED = REPLAY.rounds[1].actions[9]
AT_STEP = "--round", "2", "--step", "9"
COUNTING_BOT = """\
import json, sys
for count, line in enumerate(sys.stdin, 1):
    message = json.loads(line)
    if message["type"] == "hello":
        params = message["params"]
    if "legal" in message:
        reply = {"id": message["id"], "action": message["legal"][-1], "note": f"{count} {params}"}
        print(json.dumps(reply), flush=True)
"""
DEBUGGED_BOT = """\
import json, os, pdb, sys

def choose(request):
    round = request.get("round")
    {stop}
    return request["legal"][-1]

for line in {lines}:
    request = json.loads(line)
    if "legal" in request:
        print(json.dumps({{"id": request["id"], "action": choose(request)}}), flush=True)
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game.json").write_bytes(encode(REPLAY))
    return tmp_path / "game.json"


def test_every_question_repeats_what_its_seat_was_sent():
    sent = [[*map(json.loads, rebuild_requests(REPLAY, seat))] for seat in range(4)]
    for step, action in enumerate(REPLAY.rounds[1].actions):
        question = find_question(REPLAY, 2, step)
        messages = [*question.earlier, question.request]
        assert messages == sent[action.seat][1 : len(messages) + 1]
        assert (question.played, question.request["type"]) == (action.action, action.type)


def test_the_bot_gets_the_earlier_requests_and_its_own_parameters(tmp_path, game):
    (tmp_path / "bot.py").write_text(COUNTING_BOT)
    arguments = "ask", f"{tmp_path / 'bot.py'}@depth=2", game, *AT_STEP, "--sandbox", "none"
    answer = json.loads(spar(*arguments, "--json").stdout)
    request = answer["request"]
    assert (request["seat"], answer["played"]) == (ASKED.seat, ASKED.action)
    assert answer["action"] == request["legal"][-1]
    assert answer["note"] == f"{request['id'] + 1} {{'depth': 2}}"  # One line was `round_end`.

    printed = spar(*arguments, "--alone").stdout
    assert f"chooses {answer['action']}.\n  Note: 2 " in printed
    assert printed.endswith(f"chose {ASKED.action}.\n")


@pytest.mark.parametrize(
    ("round", "step", "message"),
    [(3, 0, "This game has rounds 1 to 2"), (1, 56, "The last one is at step 55")],
)
def test_a_step_without_a_decision_is_a_usage_error(run_spar, game, round, step, message):
    result = run_spar("ask", "house:random", game, "--round", round, "--step", step)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_breakpoint_without_debug_is_explained(tmp_path, game):
    bot = tmp_path / "bot.py"
    bot.write_text(DEBUGGED_BOT.format(stop="breakpoint()", lines="sys.stdin"))
    result = spar("test", bot, write_position(tmp_path), "--sandbox", "none", "--start-seconds", 2)
    assert result.returncode == 1
    assert "To use the debugger, add --debug." in result.stdout


def write_position(folder):
    (folder / "p.txt").write_text("hand: AKQJ.AKQ.AKQ.AKQ\nexpect: 13")
    return folder / "p.txt"


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self._descriptor = process, descriptor

    def type(self, line, until="(Pdb) "):
        os.write(self._descriptor, line.encode() + b"\n")
        return self.read(until)

    def read(self, until="(Pdb) "):
        shown = ""
        while until not in shown:
            assert select.select([self._descriptor], [], [], 90)[0], shown
            try:
                shown += os.read(self._descriptor, 4096).decode()
            except OSError:
                pytest.fail(f"The command ended after: {shown}")
        return shown


@contextmanager
def debug(*arguments):
    ours, theirs = pty.openpty()
    command, streams = (
        [*SPAR, *arguments, "--debug"],
        dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
    )
    with subprocess.Popen(command, env=clean_environment(), **streams) as process:
        os.close(theirs)
        try:
            yield Terminal(process, ours)
        finally:
            os.close(ours)


@pytest.mark.parametrize(
    ("stop", "lines"),
    [
        ("breakpoint()", "sys.stdin"),
        ("pdb.set_trace()", "iter(input, None)"),
        ("if round: breakpoint()", "os.fdopen(0, 'rb', buffering=0)"),
    ],
)
def test_pdb_stops_at_the_request_and_then_at_a_breakpoint(tmp_path, game, stop, lines):
    (bot := tmp_path / "bot.py").write_text(DEBUGGED_BOT.format(stop=stop, lines=lines))
    request = find_question(REPLAY, 2, 9).request
    with debug("ask", bot, game, *AT_STEP) as terminal:
        assert '-> if "legal" in request:' in terminal.read()
        assert str(request["hand"]) in terminal.type("p request['hand']")
        assert "choose()" in terminal.type("c")
        assert "\n42\r" in terminal.type("p round + 40")
        assert f"bot chooses {request['legal'][-1]}." in terminal.type("c", until="In the game")
        assert terminal.process.wait() == 0


def test_pdb_opens_at_a_crash_of_a_package_and_quits_cleanly(tmp_path):
    (package := tmp_path / "project/shark").mkdir(parents=True)
    (package / "__init__.py").write_text("")
    (package / "numbers.py").write_text("ZERO = 0")
    source = DEBUGGED_BOT.format(stop="round and round / ZERO", lines="sys.stdin")
    (package / "__main__.py").write_text(f"from .numbers import ZERO\n{source}")
    with debug("test", package.parent, write_position(tmp_path)) as terminal:
        terminal.read()
        shown = terminal.type("c")
        assert "ZeroDivisionError" in shown and "choose()" in shown
        assert "Traceback" not in terminal.type("q", until="0 passed, 1 failed.")
        assert terminal.process.wait() == 1
