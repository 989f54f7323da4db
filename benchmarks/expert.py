"""How house:expert does under each rule set, as a beginner's partner, and with more time.

    python -m benchmarks.expert [rules] [partner] [clock]

With no arguments it measures all three, in about twenty minutes of one core. It plays single rounds
from every side, because their points vary far less than the result of a game.
"""

import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from benchmarks.report import report
from benchmarks.review import play_good_rounds
from bots.house.expert.analyst.chances import to_utility
from bots.house.expert.analyst.search import Search
from matches.clock import MAX_CLOCK_MS
from matches.review.analysis import load_networks
from spades import RULE_SETS, Action, Round, Rules
from spar.training import HouseBot
from spar.training.house_bot import _load_source

Player = Callable[[dict[str, Any]], Action]

SEED = "expert"
CLASSIC = Rules()
# In a first round nobody is behind, so blind nil is open to all.
RULES = {**RULE_SETS, "blind-nil": Rules(blind_nil="always")}
DEALS, PARTNER_DEALS, POSITIONS = 100, 800, 1500
CLOCKS_MS = (10, 20, 50, 200)
# The deals in which each action is played to the end of the round, to find the best one.
REFERENCE_DEALS = 300


def format_mean(values: Sequence[float], digits: int = 0) -> str:
    margin = 1.96 * statistics.stdev(values) / len(values) ** 0.5
    return f"{statistics.mean(values):+.{digits}f} ± {margin:.{digits}f}"


def play_round(rules: Rules, number: int, players: Sequence[Player]) -> Round:
    deck = rules.shuffled_deck(Random(f"{SEED}-{number}"))
    round = Round(rules, deck, number % rules.seats)
    while not round.is_over:
        round.apply(players[round.due](round.request()))
    return round


def get_lead(round: Round, side: int) -> float:
    """Return a side's points minus the other sides' mean, with a bag at -10."""
    worth = [line.worth for line in round.score_lines()]
    return worth.pop(side) - statistics.mean(worth)


def measure_rule_set(name: str) -> tuple[object, ...]:
    rules = RULES[name]
    expert, search = HouseBot("house:expert", rules), HouseBot("house:search", rules)
    leads: dict[int, float] = defaultdict(float)
    nils: dict[bool, list[bool]] = defaultdict(list)
    for number in range(DEALS):
        for side, seats in enumerate(rules.sides):
            players = [expert if seat in seats else search for seat in range(rules.seats)]
            round = play_round(rules, number, players)
            leads[number] += get_lead(round, side) / len(rules.sides)
            for nil in (nil for line in round.score_lines() for nil in line.nils):
                nils[nil.seat in seats].append(nil.made)
    made = [f"{sum(nils[is_expert])} of {len(nils[is_expert])}" for is_expert in (True, False)]
    return name, format_mean([*leads.values()]), *made


def measure_rules() -> None:
    header = "Rules", "Its lead in a round", "Its nils made", "The nils of search made"
    report("expert against search", header, map(measure_rule_set, RULES))


def measure_partners() -> None:
    beginner, opponent = HouseBot("house:rulebook"), HouseBot("house:counter")
    leads = {}
    for name in ("counter", "search", "expert"):
        players = [beginner, opponent, HouseBot(f"house:{name}"), opponent]
        rounds = (play_round(CLASSIC, number, players) for number in range(PARTNER_DEALS))
        leads[name] = np.array([get_lead(round, 0) for round in rounds])
    rows = [
        (name, format_mean((leads[name] - leads["counter"]).tolist()))
        for name in ("search", "expert")
    ]
    header = "Partner", "Points in a round, beyond those with counter as the partner"
    report("rulebook and a partner, against counter", header, rows)


def measure_clocks() -> None:
    expert = _load_source("expert")["Expert"]
    bots = {ms: expert({"rules": {}, "seed": 1, "clock": {"move_ms": ms}}) for ms in CLOCKS_MS}
    gains: dict[int, list[float]] = defaultdict(list)
    choices = (round for round, _ in play_good_rounds() if len(round.legal_actions()) > 1)
    for round in islice(choices, 0, 3 * POSITIONS, 3):
        request = round.request() | {"bank_ms": MAX_CLOCK_MS}
        search = Search(load_networks(), CLASSIC, request, 2)
        rows = [search.find(bot.decide(request)) for bot in bots.values()]
        values = dict.fromkeys(rows, 0.0)
        if len(values) > 1:
            results = search.try_actions(np.array([*values]), REFERENCE_DEALS, CLASSIC.tricks)
            values = dict(zip(values, to_utility(results).mean(axis=1).tolist(), strict=True))
        for ms, row in zip(CLOCKS_MS, rows, strict=True):
            gains[ms].append(values[row] - values[rows[0]])
    table = [(ms, format_mean(gains[ms], 2)) for ms in CLOCKS_MS[1:]]
    report("What time gains", ("move_ms", "Points in a decision, beyond the policy alone"), table)


def main() -> None:
    parts = {"rules": measure_rules, "partner": measure_partners, "clock": measure_clocks}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
