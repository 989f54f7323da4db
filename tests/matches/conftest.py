import itertools
from textwrap import dedent, indent

import pytest

from matches import connection
from matches.clock import Clock
from matches.referee import play_table
from matches.settings import MatchSettings, RunnableBot
from sandbox import Limits, Program, open_sandbox
from spades import Rules
from tests.sandbox_needs import need_bubblewrap

# `step` runs for every message, before the reply. It may change `reply`, or `continue`.
BOT = """\
import json, os, sys, time
{setup}
for line in sys.stdin:
    message = json.loads(line)
    kind = message["type"]
    reply = None
    if "legal" in message:
        legal = message["legal"]
        reply = {{"id": message["id"], "action": legal[len(legal) // 4]}}
{step}
    if reply:
        print(json.dumps(reply), flush=True)
{ending}
"""


@pytest.fixture(scope="module")
def sandbox():
    need_bubblewrap()
    with open_sandbox("bubblewrap") as opened:
        yield opened


@pytest.fixture
def make_bot(tmp_path):
    """Return a function that makes a correct bot, with the given code inserted."""
    numbers = itertools.count()

    def make(step="", setup="", ending=""):
        folder = tmp_path / f"bot-{next(numbers)}"
        folder.mkdir()
        step = indent(dedent(step), "    ")
        (folder / "bot.py").write_text(BOT.format(setup=dedent(setup), step=step, ending=ending))
        return RunnableBot(folder.name, Program(["python3", "-S", "/bot/bot.py"], {"/bot": folder}))

    return make


@pytest.fixture
def play(sandbox, make_bot):
    """Return a function that plays table 0's games. Correct bots fill the sides that are left."""

    def play(
        *players,
        rules="two",
        rounds=1,
        boards=1,
        clock=None,
        limits=None,
        start_seconds=10,
        **options,
    ):
        rules = Rules.named(rules).with_options([f"max_rounds={rounds}"])
        players = [*players, *[make_bot()] * (len(rules.sides) - len(players))]
        settings = MatchSettings(
            rules, clock or Clock(1000, 60_000), "test", limits or Limits(), start_seconds
        )
        return list(play_table(settings, players, range(1, boards + 1), 0, sandbox, **options))

    return play


@pytest.fixture
def wait_for_full_logs(monkeypatch):
    """Wait longer for a bot's last lines, which may be late on a busy host."""
    monkeypatch.setattr(connection, "LATE_LOG_SECONDS", 30)
    monkeypatch.setattr(connection, "EXIT_SECONDS", 30)
