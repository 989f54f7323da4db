"""Calls a house bot in this process, with no pipe and no clock."""

import runpy
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

import bots
from matches import protocol
from matches.clock import MAX_CLOCK_MS, Clock
from matches.house_bots import ANCHOR_BOT, HOUSE_PREFIX
from matches.packages.uploads.source import HOUSE_BOTS
from matches.replay import BotLimits
from spades import Action
from spar.extras import describe_missing_extra
from spar.training.arguments import RulesLike, read_rules

Player = Callable[[protocol.Message], Action]


class HouseBot:
    """A function from a request to the action of a house bot, such as "house:counter".

    One object can play several seats, and many games. `seed` is the one that `hello` would carry.
    """

    def __init__(self, name: str, rules: RulesLike = "classic", seed: int = 0) -> None:
        names = [HOUSE_PREFIX + each for each in HOUSE_BOTS]
        if name not in names:
            raise ValueError(f"There is no house bot {name!r}. Choose one of {', '.join(names)}.")
        self.name, self.rules, self.seed = name, read_rules(rules), seed
        self._players: dict[int, Player] = {}

    def __call__(self, request: protocol.Message) -> Action:
        # Only `rulebook` remembers its seat. The others' seats must not repeat each other's luck.
        seat = request["seat"] if self.name == ANCHOR_BOT else 0
        if seat not in self._players:
            self._players[seat] = self._start(seat)
        # With this much time, no bot stops its search early, so only the seed matters.
        return self._players[seat](request | {"bank_ms": MAX_CLOCK_MS})

    def _start(self, seat: int) -> Player:
        name = self.name.removeprefix(HOUSE_PREFIX)
        hello = protocol.hello(1, seat, self.seed, self.rules, Clock(), BotLimits())
        if name == "random":
            random = Random(self.seed)
            random.choice(hello["legal"])  # The program answers `hello` in this way too.
            return lambda request: random.choice(request["legal"])
        if name == "counter":
            return partial(_load_source(name)["decide"], self.rules)
        player: Player = _load_source(name)[name.title()](hello).decide
        return player


@cache
def _load_source(name: str) -> dict[str, Any]:
    """Run the bot's file, apart from its `main`, and return its global names."""
    folder = Path(bots.__file__).with_name("house") / name
    # The caller may have modules with the same names as the bot's, such as `sampler`.
    names = {path.relative_to(folder).parts[0].removesuffix(".py") for path in folder.rglob("*.py")}
    hidden = _remove_modules(names)
    sys.path.insert(0, str(folder))
    try:
        return runpy.run_path(str(folder / "bot.py"))
    except ModuleNotFoundError as error:
        if error.name != "numpy":
            raise
        raise ModuleNotFoundError(describe_missing_extra("training"), name=error.name) from None
    finally:
        sys.path.remove(str(folder))
        _remove_modules(names)
        sys.modules.update(hidden)


def _remove_modules(names: set[str]) -> dict[str, ModuleType]:
    """Remove these modules and packages from the imported ones, and return them."""
    found = [each for each in sys.modules if each.partition(".")[0] in names]
    return {each: sys.modules.pop(each) for each in found}
