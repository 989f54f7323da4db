"""The size of a stored game, the memory of `spar match`, and the time of `spar --help`."""

import gzip
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.report import report
from benchmarks.trivial_match import SPAR, compile_spar

BOTS = ["house:rulebook", "house:counter"]
BOARDS = 25
HELP_RUNS = 21


def peak_memory(boards: int, replays: Path) -> tuple[float, float]:
    """In MB: the command and its referees, with shared pages counted once, and the largest."""
    command = [*SPAR, "match", *BOTS, "--boards", str(boards), "--replays", replays, "--json"]
    match = psutil.Popen([*command, "--seed", "bench"], stdout=subprocess.DEVNULL)
    together = largest = 0
    while match.poll() is None:
        with suppress(psutil.Error):
            sizes = [each.memory_full_info() for each in [match, *_referees(match)]]
            together = max(together, sum(size.pss for size in sizes))
            largest = max(largest, *(size.rss for size in sizes))
        time.sleep(0.2)
    assert match.returncode == 0
    return together / 1e6, largest / 1e6


def _referees(match: psutil.Process) -> list[psutil.Process]:
    return [child for child in match.children() if child.cmdline() == match.cmdline()]


def time_help() -> float:
    started = time.perf_counter()
    subprocess.run([*SPAR, "--help"], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    compile_spar()
    help_seconds = statistics.median(time_help() for _ in range(HELP_RUNS))
    rows = [["spar --help, median", f"{help_seconds:.3f} s"]]
    with tempfile.TemporaryDirectory() as scratch:
        for boards in (BOARDS, 10 * BOARDS):
            together, largest = peak_memory(boards, Path(scratch))
            rows.append(
                [
                    f"Peak memory of spar match, {2 * boards} games",
                    f"{together:.0f} MB in all, {largest:.0f} MB in its largest process",
                ]
            )
        sizes = [len(gzip.compress(path.read_bytes())) for path in Path(scratch).iterdir()]
    median, largest = statistics.median(sizes) / 1000, max(sizes) / 1000
    rows.append(["A classic game, gzipped", f"median {median:.1f} KB, largest {largest:.1f} KB"])
    report(f"Footprint, with {' against '.join(BOTS)}", ["What", "Figure"], rows)


if __name__ == "__main__":
    main()
