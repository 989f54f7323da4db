"""`spar match` compared with kaggle-environments, which plays OpenSpiel's Spades in process.

Kaggle's package is large, so it gets an environment of its own in Spar's cache, with only what
this game needs. That environment runs `benchmarks/kaggle_runner.py`.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import trivial_match
from benchmarks.report import report
from matches.packages.builds.build_cache import get_user_cache_dir

KAGGLE = "kaggle-environments==1.33.2"
KAGGLE_DEPENDENCIES = ["open-spiel==2.0.1", "jsonschema", "requests"]
KAGGLE_ROUNDS = 15
RUNS = 3


def kaggle_python() -> Path:
    folder = get_user_cache_dir() / KAGGLE.replace("==", "-")
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        print(f"Installing {KAGGLE} in {folder}.", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        for packages in (KAGGLE_DEPENDENCIES, ["--no-deps", KAGGLE]):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        ready.touch()
    return python


def play_on_kaggle(python: Path) -> dict[str, float]:
    script = Path(__file__).with_name("kaggle_runner.py")
    # -I keeps this folder, with its own kaggle.py, off the path.
    command = [python, "-I", script, str(KAGGLE_ROUNDS)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output.splitlines()[-1])


def main() -> None:
    python = kaggle_python()
    trivial_match.compile_spar()
    trivial_match.keep_to_one_core()
    with tempfile.TemporaryDirectory() as scratch:
        bot = trivial_match.write_bot(Path(scratch))
        runs = [(trivial_match.time_match(bot), play_on_kaggle(python)) for _ in range(RUNS)]
    spar = trivial_match.ROUNDS / statistics.median(seconds for seconds, _ in runs)
    kaggle = KAGGLE_ROUNDS / statistics.median(figures["seconds"] for _, figures in runs)
    report(
        f"Random play on one core, median of {RUNS} runs",
        ["How", "Rounds a second", "Times Kaggle's rate"],
        [
            [f"{KAGGLE}, agents in process, start-up left out", f"{kaggle:.1f}", 1],
            ["spar match, sandboxed, start-up included", f"{spar:.0f}", f"{spar / kaggle:.0f}"],
        ],
    )
    print(f"\nKaggle's replay of one round: {runs[0][1]['replay_bytes'] / 1000:.0f} KB.")


if __name__ == "__main__":
    main()
