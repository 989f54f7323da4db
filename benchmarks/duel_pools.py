"""Real boards for `benchmarks.duel`: `house:counter` against changed copies, and equal bots."""

import runpy
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import msgspec

import bots
from matches.clock import Clock
from matches.in_process import Strategy, play_in_process
from matches.protocol import Message
from matches.settings import MatchSettings
from matches.summary import BoardResult, board_results
from spades import Rules

HOUSE = Path(bots.__file__).with_name("house")
SEED = "duel benchmark"
CLASSIC = Rules.named("classic")

# Each sets one of `house:counter`'s constants to another value that an author might try.
CHANGES: dict[str, dict[str, Any]] = {
    "Bids higher": {"BID_MARGIN": {"partners": 0.2}},
    "Bids lower": {"BID_MARGIN": {"partners": 0.9}},
    "Bids nil more often": {"MIN_NIL_CHANCE": 0.18},
    "Bids nil less often": {"MIN_NIL_CHANCE": 0.55},
    "Does not attack a nil": {"VALUE_IF_OPPONENT_FAILS_NIL": 0.0},
    "Covers a nil less": {"VALUE_IF_PARTNER_FAILS_NIL": -0.5},
    "Does not avoid bags": {"VALUE_OF_BAG": 0.3},
}
# In games of one round, this change gives leads that are rare and large, which the test clips.
ONE_ROUND = Rules(max_rounds=1)
ONE_ROUND_CHANGE = "Covers a nil less, in games of one round"
# The house bot, the rules, and the share of its decisions that each copy makes at random. Copies
# without any randomness would tie every board.
EQUAL_BOTS = {
    "counter, 1% random": ("counter", "classic", 0.01),
    "rulebook, 0.1% random": ("rulebook", "classic", 0.001),
    "rulebook, 1% random, three sides": ("rulebook", "three", 0.01),
}


def load_house_bot(name: str, rules: Rules, **constants: object) -> Strategy:
    names = runpy.run_path(str(HOUSE / name / "bot.py"))
    if name == "rulebook":
        seats = range(rules.seats)
        hello = {"rules": rules.to_dict(), "sides": [list(side) for side in rules.sides]}
        by_seat = [
            names["Rulebook"](hello | {"seat": seat, "side": rules.side_of(seat)}) for seat in seats
        ]
        return lambda request: by_seat[request["seat"]].decide(request)
    assert constants.keys() <= names.keys()
    names["decide"].__globals__.update(constants)
    return partial(names["decide"], rules)


def add_noise(strategy: Strategy, share: float, random: Random) -> Strategy:
    def decide(request: Message) -> Any:
        return random.choice(request["legal"]) if random.random() < share else strategy(request)

    return decide


def play(rules: Rules, strategies: Sequence[Strategy], boards: range) -> list[BoardResult]:
    named = [("bot", strategy) for strategy in strategies]
    games = play_in_process(MatchSettings(rules, Clock(), SEED), named, boards)
    results = board_results(game.summary for game in games)
    assert not any(board.faulted for board in results)
    return results


def play_change(name: str, boards: range) -> list[BoardResult]:
    rules = ONE_ROUND if name == ONE_ROUND_CHANGE else CLASSIC
    changed = load_house_bot("counter", rules, **CHANGES[name.partition(",")[0]])
    return play(rules, [changed, load_house_bot("counter", rules)], boards)


def play_equal_bots(name: str, boards: range) -> list[BoardResult]:
    bot, rule_set, share = EQUAL_BOTS[name]
    rules = Rules.named(rule_set)
    strategy = load_house_bot(bot, rules)
    copies = [add_noise(strategy, share, Random(side)) for side in range(len(rules.sides))]
    return play(rules, copies, boards)


def load_pool(name: str, boards: int, folder: Path) -> list[BoardResult]:
    """Return the boards of one pairing. They are played only if the folder does not have them."""
    path = folder / f"{''.join(filter(str.isalnum, name))}-{boards}.json"
    if not path.exists():
        pool = (play_equal_bots if name in EQUAL_BOTS else play_change)(name, range(1, boards + 1))
        path.write_bytes(msgspec.json.encode(pool))
    return msgspec.json.decode(path.read_bytes(), type=list[BoardResult])
