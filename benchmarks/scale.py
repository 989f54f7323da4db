"""The time of pages, a refit and storing a result, in arenas of 100,000 and a million games."""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.report import report
from tests.services import Postgres
from tests.system.arena import manage, run_in_shell

ARENAS = [(database, bots) for database in ("SQLite", "PostgreSQL") for bots in (100, 1000)]
FIGURES = {
    "refit": "A refit in which every rating changes",
    "longest_write": "The longest that a write waited meanwhile",
    "intake": "Verifying and storing a result of 20 games",
    "tally": "Adding it to the ladder's totals",
    "scheduler": "The scheduler's CPU to make and add one of many matches, for 1,000 workers",
    "scheduler_lock": "Its longest transaction meanwhile",
    "longest_game": "The viewer's data for a game of 50 rounds",
    "poll": "A spectator's poll of a bracket",
}


def measure_arena(database: str, bots: int) -> dict:
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {"SPAR_LOG_LEVEL": "WARNING"}
        if database == "PostgreSQL":
            settings["SPAR_DATABASE_URL"] = stack.enter_context(Postgres()).url
        manage(data, settings, "migrate")
        run_in_shell(
            data, settings, f"from benchmarks.scale_site import generate; generate({bots})"
        )
        return run_in_shell(
            data, settings, "from benchmarks.scale_site import measure; answer = measure()"
        )


def _rounded(milliseconds: float) -> str:
    return f"{milliseconds:.{int(milliseconds < 10)}f}"


def main() -> None:
    results = [measure_arena(*arena) for arena in ARENAS]
    header = [f"{name}, {r['games']:,} games" for (name, _), r in zip(ARENAS, results, strict=True)]
    if "--pages" in sys.argv:
        rows = [
            [path, *("{:.0f} ms, {} queries".format(*result["pages"][path]) for result in results)]
            for path in results[0]["pages"]
        ]
        report(
            "Each page, for a visitor or an author, whichever is slower", ["Path", *header], rows
        )
    times = [sorted(ms for ms, _ in result["pages"].values()) for result in results]
    rows = [
        [f"The median of {len(times[0])} pages", *(f"{t[len(t) // 2]:.0f}" for t in times)],
        ["The slowest page", *(f"{t[-1]:.0f}" for t in times)],
        *([what, *(_rounded(result[key]) for result in results)] for key, what in FIGURES.items()),
    ]
    report("Median milliseconds in generated arenas", ["What", *header], rows)


if __name__ == "__main__":
    main()
