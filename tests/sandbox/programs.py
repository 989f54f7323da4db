"""Small programs and bots, and ways to run them."""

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

PATIENT = Clock(move_ms=60_000, bank_ms=0)
LIMITS = Limits()
IMPORTS = "import json, os, signal, subprocess, sys, time\n"
BOT = """
for line in sys.stdin:
    message = json.loads(line)
    if message.get("id") == 2:
        act()
    if "legal" in message:
        print(json.dumps({"id": message["id"], "action": message["legal"][0]}), flush=True)
"""


def python(code, *arguments, **options):
    return Program(["python3", "-c", IMPORTS + textwrap.dedent(code), *arguments], **options)


def bot(act, **options):
    """A bot that plays legally, and runs `act` at its first decision."""
    return python(f"def act():\n{textwrap.indent(textwrap.dedent(act), ' ')}\n{BOT}", **options)


def soon():
    return time.monotonic() + 90


def ask(process, line=b""):
    process.send(line + b"\n")
    return process.receive(soon())


def play(sandbox, program, clock=PATIENT, limits=LIMITS):
    """One round against an honest bot. Gives the program's faults and its log."""
    terms = MatchSettings(Rules.from_dict({"table": "two", "max_rounds": 1}), clock, "seed", limits)
    players = [RunnableBot("suspect", program), RunnableBot("honest", python(SHORTEST_BOT))]
    [game] = play_table(terms, players, range(1, 2), 0, sandbox)
    assert all(fault.seat == 0 for fault in game.replay.result.faults)
    return [fault.kind for fault in game.replay.result.faults], game.logs[0]


def build_with(sandbox, command, folder, seconds=90, **options):
    """Build a bot whose bot.toml gives this command. The result is in `folder`/built."""
    source = folder / "source"
    source.mkdir(exist_ok=True)
    (source / "bot.py").write_text(SHORTEST_BOT)
    manifest = 'language = "python"\nrun = ["python3", "bot.py"]\nbuild = '
    (source / "bot.toml").write_text(manifest + json.dumps(list(command)))
    return build(source, folder / "built", sandbox, seconds, **options)


class Daemon:
    """Code that leaves a child behind in a session of its own, and a way to find that child.

    The code waits for the child to speak: `Popen` can return before the kernel shows its arguments.
    """

    def __init__(self, own_session=True):
        mark = secrets.token_hex(8)
        self._command = ["-c", f"import time; print('{mark}', flush=True); time.sleep(120)"]
        self.code = (
            f"child = subprocess.Popen([sys.executable, *{self._command}], "
            f"stdout=subprocess.PIPE, start_new_session={own_session})\n"
            "assert child.stdout.readline()\n"
        )

    def running(self):
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if (each.info["cmdline"] or [])[1:] == self._command]
