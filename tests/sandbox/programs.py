"""Helpers that make small programs and bots, and run them in a sandbox."""

import json
import secrets
import textwrap
import time

import psutil

from matches.clock import Clock
from matches.packages import build
from matches.referee import play_table
from matches.settings import MatchSettings, RunnableBot
from sandbox import Limits, Program
from spades import Rules
from tests.support import SHORTEST_BOT

GENEROUS_CLOCK = Clock(move_ms=60_000, bank_ms=0)
LIMITS = Limits()
IMPORTS = "import json, os, signal, subprocess, sys, time\n"
BOT_LOOP = """
for line in sys.stdin:
    message = json.loads(line)
    if message.get("id") == 2:
        act()
    if "legal" in message:
        print(json.dumps({"id": message["id"], "action": message["legal"][0]}), flush=True)
"""


def python_program(code, *arguments, **options):
    return Program(["python3", "-c", IMPORTS + textwrap.dedent(code), *arguments], **options)


def make_bot(code, **options):
    """Return a bot that plays legally, and runs `code` at its first decision."""
    return python_program(
        f"def act():\n{textwrap.indent(textwrap.dedent(code), ' ')}\n{BOT_LOOP}", **options
    )


def receive_line(process):
    return process.receive(time.monotonic() + 90)


def ask(process, line=b""):
    process.send(line + b"\n")
    return receive_line(process)


def play_one_round(sandbox, program, clock=GENEROUS_CLOCK, limits=LIMITS):
    """Play against an honest bot, and return the kinds of the program's faults and its log."""
    settings = MatchSettings(
        Rules.from_dict({"table": "two", "max_rounds": 1}), clock, "seed", limits
    )
    players = [RunnableBot("suspect", program), RunnableBot("honest", python_program(SHORTEST_BOT))]
    [game] = play_table(settings, players, range(1, 2), 0, sandbox)
    assert all(fault.seat == 0 for fault in game.replay.result.faults)
    return [fault.kind for fault in game.replay.result.faults], game.logs[0]


def build_with_command(sandbox, command, directory, seconds=90, **options):
    """Build a bot whose bot.toml gives this command. The result is in `directory`/built."""
    source = directory / "source"
    source.mkdir(exist_ok=True)
    (source / "bot.py").write_text(SHORTEST_BOT)
    manifest = 'language = "python"\nrun = ["python3", "bot.py"]\nbuild = '
    (source / "bot.toml").write_text(manifest + json.dumps(list(command)))
    return build(source, directory / "built", sandbox, seconds, **options)


class BackgroundChild:
    """`code` starts a child that keeps running, and `find_processes` finds it from the host.

    The code waits for the child's output, because `Popen` can return before its arguments are in
    /proc.
    """

    def __init__(self, own_session=True):
        marker = secrets.token_hex(8)
        self._command = ["-c", f"import time; print('{marker}', flush=True); time.sleep(120)"]
        self.code = (
            f"child = subprocess.Popen([sys.executable, *{self._command}], "
            f"stdout=subprocess.PIPE, start_new_session={own_session})\n"
            "assert child.stdout.readline()\n"
        )

    def find_processes(self):
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if (each.info["cmdline"] or [])[1:] == self._command]
