"""`spar match` compared with the same request lines sent to the same bots over bare pipes."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import deque
from pathlib import Path

from benchmarks import trivial_match
from benchmarks.report import report
from matches import seating
from matches.protocol import rebuild_requests
from matches.replay import read

RUNS = 15
# The interpreter that sandboxed bots get.
PYTHON = shutil.which("python3", path="/usr/local/bin:/usr/bin:/bin")

# For one table, in order: the process, the bytes for it, and whether it answers them.
Script = list[tuple[int, bytes, bool]]


def build_script(replays: Path, table: int) -> Script:
    script = []
    for path in sorted(replays.glob(f"*-table-{table}.json")):
        replay = read(path)
        assert not replay.result.faults and len(replay.rounds) == trivial_match.ROUNDS_A_GAME
        places = seating.places(replay.rules, replay.board, table)
        seats = range(len(places))
        unsent = [deque(rebuild_requests(replay, seat)) for seat in seats]
        for seat in [*seats, *(action.seat for each in replay.rounds for action in each.actions)]:
            lines = unsent[seat].popleft()
            while b'"legal"' not in lines:
                lines += unsent[seat].popleft()
            script.append((places[seat], lines, True))
        script += [(places[seat], b"".join(unsent[seat]), False) for seat in seats]
    return script


def time_bare_pipes(bot: Path, scripts: list[Script]) -> float:
    started = time.perf_counter()
    for script in scripts:
        bots = [
            subprocess.Popen([PYTHON, bot], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={})
            for _ in range(4)
        ]
        pipes = [(each.stdin.fileno(), each.stdout.fileno()) for each in bots]
        for place, lines, is_answered in script:
            stdin, stdout = pipes[place]
            os.write(stdin, lines)
            if is_answered:
                os.read(stdout, 4096)
        for each in bots:
            each.communicate()
    return time.perf_counter() - started


def main() -> None:
    trivial_match.compile_spar()
    trivial_match.keep_to_one_core()
    with tempfile.TemporaryDirectory() as scratch:
        bot, replays = trivial_match.write_bot(Path(scratch)), Path(scratch, "replays")
        trivial_match.time_match(bot, "--replays", replays)
        scripts = [build_script(replays, table) for table in (0, 1)]
        runs = [(trivial_match.time_match(bot), time_bare_pipes(bot, scripts)) for _ in range(RUNS)]
    spar, bare = map(statistics.median, zip(*runs, strict=True))
    # A shared machine's speed drifts, so each run is compared with the next one.
    shares = [bare / spar for spar, bare in runs]
    low, middle, high = statistics.quantiles(shares)
    report(
        f"{trivial_match.ROUNDS} rounds between trivial bots, one core, median of {RUNS} runs",
        ["How", "Seconds", "Rounds a second", "Share of the bare rate, with quartiles"],
        [
            [how, f"{seconds:.2f}", f"{trivial_match.ROUNDS / seconds:.0f}", share]
            for how, seconds, share in (
                ("Bare pipes", bare, "1"),
                ("spar match, sandboxed", spar, f"{middle:.3f} ({low:.3f} to {high:.3f})"),
            )
        ],
    )


if __name__ == "__main__":
    main()
