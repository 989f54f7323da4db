"""Pages, a refit and the taking in of a result, in arenas of 100,000 and a million games."""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.report import report
from tests.services import Postgres
from tests.system.arena import ask, manage

ARENAS = [(database, bots) for database in ("SQLite", "PostgreSQL") for bots in (100, 1000)]
FIGURES = {
    "refit": "A refit in which every rating changes",
    "longest_write": "The longest that a write waited meanwhile",
    "intake": "Taking in a result of 20 games",
    "tally": "Adding it to the ladder's totals",
    "scheduler": "The scheduler's CPU to make and add one of many matches, for 1,000 workers",
    "scheduler_lock": "Its longest transaction meanwhile",
    "longest_game": "The viewer's data for a game of 50 rounds",
    "poll": "A spectator's poll of a bracket",
}


def measured(database: str, bots: int) -> dict:
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {"SPAR_LOG_LEVEL": "WARNING"}
        if database == "PostgreSQL":
            settings["SPAR_DATABASE_URL"] = stack.enter_context(Postgres()).url
        manage(data, settings, "migrate")
        ask(data, settings, f"from benchmarks.scale_inside import generate; generate({bots})")
        return ask(
            data, settings, "from benchmarks.scale_inside import measure; answer = measure()"
        )


def _rounded(milliseconds: float) -> str:
    return f"{milliseconds:.{int(milliseconds < 10)}f}"


def main() -> None:
    results = [measured(*arena) for arena in ARENAS]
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
        [f"The middle one of {len(times[0])} pages", *(f"{t[len(t) // 2]:.0f}" for t in times)],
        ["The slowest page", *(f"{t[-1]:.0f}" for t in times)],
        *([what, *(_rounded(result[key]) for result in results)] for key, what in FIGURES.items()),
    ]
    report("Median milliseconds in generated arenas", ["What", *header], rows)


if __name__ == "__main__":
    main()
