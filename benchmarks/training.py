"""The training guide at full size: each command's time, and how strong its bot is."""

import tempfile
import time
from pathlib import Path

from benchmarks.report import report
from tests.system.training_guide import open_arena_and_machine, read_commands, run_command

LADDER_SECONDS = 60


def main() -> None:
    scratch = tempfile.TemporaryDirectory()
    with scratch, open_arena_and_machine(Path(scratch.name), cores=2) as (arena, machine):
        rows = []
        for words in read_commands(arena):
            if words[1] == "submit":
                arena.shell('Ladder.objects.filter(slug="classic").update(closed_at=None)')
            started = time.perf_counter()
            output = run_command(machine, words)
            rows.append((" ".join(words[:2]), f"{time.perf_counter() - started:.0f}"))
            print(f"$ {' '.join(words)}", *output.splitlines()[-25:], sep="\n", flush=True)
        report("The training guide", ("Command", "Seconds"), rows)

        time.sleep(LADDER_SECONDS)
        standings = arena.get("/api/v1/ladders/classic/standings/")["results"]
        keys = ("bot", "games", "elo", "elo_low", "elo_high")
        rows = [[row[key] for key in keys] for row in standings]
        report(f"The Classic ladder, {LADDER_SECONDS} s after the upload", keys, rows)


if __name__ == "__main__":
    main()
