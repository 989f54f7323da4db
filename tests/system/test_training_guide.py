"""The training guide's own commands, at a small size. `benchmarks.training` runs the full size."""

import re

import pytest

from tests.sandbox_needs import need_bubblewrap
from tests.system.training_guide import open_arena_and_machine, read_commands, run_command

pytestmark = pytest.mark.slow
# No test may depend on the machine's speed.
CLOCK = ["--move-ms", "60000", "--start-seconds", "60"]
# An option that is given twice has its later value.
SMALLER = {
    "match": ["--boards", "2", "--set", "max_rounds=4", "--seed", "guide", *CLOCK],
    "netbot/train.py": ["--epochs", "2"],
    "netbot/reinforce.py": ["--updates", "1"],
    "duel": ["--max-boards", "1", "--set", "max_rounds=1", *CLOCK],
}


def test_the_guide_leads_from_nothing_to_a_model_on_the_ladder(tmp_path):
    need_bubblewrap()
    with open_arena_and_machine(tmp_path) as (arena, machine):
        machine.environment |= {"PIP_NO_COMPILE": "0", "OPENBLAS_NUM_THREADS": "1"}
        output = {
            words[1]: run_command(machine, words + SMALLER.get(words[1], []))
            for words in read_commands(arena)
        }
        assert set(SMALLER) < set(output)
        assert "896 decisions from 4 games" in output["dataset"]
        assert re.search(r"Epoch 2 of 2: .* same choice \d", output["netbot/train.py"])
        assert "netbot" in output["duel"] and "is live" in output["submit"]
        assert arena.get("/api/v1/bots/netbot/")["live_version"] == 1
        machine.run("python", "-c", "from spar.training import SeatEnv, env; SeatEnv(); env()")
