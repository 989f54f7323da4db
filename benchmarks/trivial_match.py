"""The match that the referee's benchmarks share: trivial Python bots, sandboxed, on one core."""

import compileall
import os
import subprocess
import sys
import time
from pathlib import Path

SPAR = [sys.executable, "-m", "spar"]
ROUNDS_A_GAME = 50
BOARDS = 8
ROUNDS = BOARDS * 2 * ROUNDS_A_GAME

# Seeded, so that every run sends the same lines.
BOT = """\
import json, random, sys

for line in sys.stdin:
    message = json.loads(line)
    if "seed" in message:
        random.seed(message["seed"])
    if "legal" in message:
        reply = {"id": message["id"], "action": random.choice(message["legal"])}
        print(json.dumps(reply), flush=True)
"""


def keep_to_one_core() -> None:
    """Limit this process, and all that it starts, to one core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def compile_spar() -> None:
    """Compile to bytecode as installing does, in case Python is told not to write any itself."""
    for package in ("spades", "sandbox", "matches", "spar"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)


def write_bot(folder: Path) -> Path:
    bot = folder / "trivial.py"
    bot.write_text(BOT)
    return bot


def time_match(bot: Path, *more: str | Path) -> float:
    """The seconds that the whole command takes. No game reaches its target."""
    rules = ["--set", "target=5000", "--set", f"max_rounds={ROUNDS_A_GAME}"]
    command = [*SPAR, "match", bot, bot, "--boards", str(BOARDS), "--seed", "bench", *rules, *more]
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started
