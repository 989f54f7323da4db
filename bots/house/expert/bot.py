"""A trained policy proposes actions, and a search compares them in sampled deals.

The work for a decision is in proportion to the clock's `move_ms`, and the random numbers are
seeded. So a game repeats exactly on one kind of processor, unless the search has to stop early.
"""

import json
import sys
import time
from random import Random
from typing import Any

import numpy as np

from analyst.chances import to_utility
from analyst.networks import Networks
from analyst.search import Search
from spades import Action, Rules
from spades.batch import Integers

# How often it runs a network, for each millisecond of `move_ms`.
STEPS_PER_MS = 70
# With a shorter clock than the first, it plays by its policy alone. More time than the second
# would cost an arena much, and gain little.
MIN_MOVE_MS, MAX_MOVE_MS = 11, 1000
# It looks at the time after this many steps, which take about 10 ms.
STEPS_PER_BATCH = 1200
# The tricks that it plays on after a card and after a bid, before the value network judges.
TRICKS_AFTER_CARD, TRICKS_AFTER_BID = 2, 1
# It tries at most this many actions, and none that the policy all but rules out.
MAX_CANDIDATES, MIN_LOG_ODDS = 4, -8.0
# The policy has seen few very strong hands and underbids them, so these bids are tried as well.
BID_STEPS = (-1, 0, 1, 2)
# What the policy's opinion counts for, in points for each unit of log-odds.
POLICY_WEIGHT = 0.4


def choose_candidates(search: Search) -> Integers:
    """Return the indexes of the actions that are worth a search."""
    is_chosen = search.log_odds > MIN_LOG_ODDS
    is_chosen[MAX_CANDIDATES:] = False
    if isinstance(favourite := search.actions[0], int):
        near = [favourite + step for step in BID_STEPS]
        is_chosen |= [action in near for action in search.actions]
    return np.flatnonzero(is_chosen)


class Expert:
    networks = Networks()

    def __init__(self, hello: dict[str, Any]) -> None:
        self.rules = Rules.from_dict(hello["rules"])
        self.random = Random(hello["seed"])
        self.move_ms: int = min(hello["clock"]["move_ms"], MAX_MOVE_MS)

    def decide(self, request: dict[str, Any]) -> Action:
        if len(request["legal"]) == 1:
            only: Action = request["legal"][0]
            return only
        # It measures CPU time, because the referee does not charge for waiting on a busy host.
        deadline = time.process_time() + (0.7 * self.move_ms + request["bank_ms"] / 100) / 1000
        search = Search(self.networks, self.rules, request, self.random.getrandbits(64))
        chosen = choose_candidates(search)
        if len(chosen) == 1 or self.move_ms < MIN_MOVE_MS:
            favourite: Action = search.actions[0]
            return favourite
        tricks = TRICKS_AFTER_CARD if request["type"] == "play" else TRICKS_AFTER_BID
        steps = STEPS_PER_MS * self.move_ms
        batches = -(-steps // STEPS_PER_BATCH)
        deals = steps // (batches * len(chosen) * search.count_steps(tricks)) + 1
        means = []
        for _ in range(batches):
            means.append(to_utility(search.try_actions(chosen, deals, tricks)).mean(axis=1))
            if time.process_time() > deadline:
                break
        prior = POLICY_WEIGHT * np.maximum(search.log_odds[chosen], MIN_LOG_ODDS)
        values = np.mean(means, axis=0) + prior
        best: Action = search.actions[chosen[values.argmax()]]
        return best


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            expert = Expert(message)
        if "legal" in message:
            action = "ready" if message["type"] == "hello" else expert.decide(message)
            print(json.dumps({"id": message["id"], "action": action}), flush=True)


if __name__ == "__main__":
    main()
