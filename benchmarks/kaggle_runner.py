"""Times random rounds of Spades on kaggle-environments. `benchmarks.kaggle` runs this."""

import json
import random
import sys
import time

import kaggle_environments
from kaggle_environments.envs.open_spiel_env import open_spiel_env


def agent(observation, configuration):
    legal = observation.get("legalActions")
    return {"submission": random.choice(legal) if legal else -1}


def main() -> None:
    kaggle_environments.register("open_spiel_spades", open_spiel_env._build_env("spades"))
    arena = kaggle_environments.make("open_spiel_spades", {"includeLegalActions": True})
    started = time.perf_counter()
    for _ in range(int(sys.argv[1])):
        arena.reset()
        steps = arena.run([agent] * 4)
        # Four bids and 52 cards: an illegal action would end the round early and look fast.
        assert len(steps) > 56 and all(seat.status == "DONE" for seat in steps[-1])
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "replay_bytes": len(json.dumps(arena.toJSON()))}))


if __name__ == "__main__":
    main()
