"""Loads the house bots into this process, where a test can ask them about one position."""

import runpy
import sys
from functools import cache
from unittest.mock import patch

from tests.support import ROOT

HOUSE = ROOT / "bots" / "house"
STRATEGY_BOTS = ("rulebook", "counter", "search", "expert")
AMPLE_MS = 60_000


@cache
def load_bot(name):
    with patch.object(sys, "path", [str(HOUSE / name), *sys.path]):
        return runpy.run_path(str(HOUSE / name / "bot.py"))


def choose_action(name, round, ms=AMPLE_MS):
    """Return the action that the bot chooses for the seat whose turn it is."""
    rules, source = round.rules, load_bot(name)
    request = round.request() | {"bank_ms": ms}
    if name == "counter":
        return source["decide"](rules, request)
    hello = {
        "seat": request["seat"],
        "side": request["side"],
        "sides": rules.sides,
        "rules": rules.to_dict(),
        # The expert's work grows with the clock, and the bank keeps it from stopping early.
        "clock": {"move_ms": min(ms, 50) if name == "expert" else ms, "bank_ms": ms},
        "seed": 1,
    }
    return source[name.title()](hello).decide(request)
