"""A class of 200 holds a Swiss tournament, compared with `spar tournament` on the same bots."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.report import report
from tests.services import Postgres
from tests.support import SPAR
from tests.system.arena import Arena
from tests.system.contest import Contest, Outcome
from tests.system.students import Submission, write_bots

CORES = 2
# With less than this left, one scheduler pass is already a large part of the time.
LAST_SECONDS = 15
# It ends by itself, should the benchmark be killed.
BUSY_LOOP = "import time\nend = time.time() + 3600\nwhile time.time() < end: pass"


def time_command(bots: list[Submission], rounds: int, boards: int, cache: Path) -> float:
    def seconds(rounds: int, boards: int, *options: str) -> float:
        command = [*SPAR, "tournament", *(str(bot.path) for bot in bots if bot.kind != "broken")]
        command += ["--format", "swiss", "--rounds", str(rounds), "--boards", str(boards)]
        started = time.perf_counter()
        subprocess.run(
            [*command, "--cores", str(CORES), *options],
            env=os.environ | {"XDG_CACHE_HOME": str(cache)},
            check=True,
            stdout=subprocess.DEVNULL,
        )
        return time.perf_counter() - started

    # This builds the bots, which the arena has also done before its start.
    seconds(1, 1, "--set", "max_rounds=1")
    return seconds(rounds, boards)


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    # Linux may share the CPU between sessions, so in one session they would count as one process.
    command = [sys.executable, "-c", BUSY_LOOP]
    processes = [subprocess.Popen(command, start_new_session=True) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def poll_times(outcome: Outcome, start: float, end: float) -> str:
    seconds = [poll.seconds for poll in outcome.polls if start <= poll.started <= end]
    cuts = statistics.quantiles(seconds, n=100)
    return f"{1000 * cuts[49]:.0f} ms, {1000 * cuts[98]:.0f} ms"


def rush_figures(outcome: Outcome) -> dict[str, str]:
    uploads, cpu = outcome.uploads, outcome.rush_cpu_seconds
    last = max(upload.verdict for upload in uploads)
    machine = outcome.rush_seconds * os.cpu_count()
    failed = sum(poll.status >= 400 for poll in outcome.polls if poll.started <= last)
    return {
        "Entries taken": f"{len(uploads)} in {outcome.last_upload - outcome.first_sign_up:.0f} s",
        "Last verdict, after the last upload": f"{last - outcome.last_upload:.0f} s",
        "Most later uploads begun before one": str(outcome.most_overtaken()),
        "Most builds begun while a check waited": str(outcome.most_builds_before_a_check()),
        "A poll meanwhile: median, 99th percentile": poll_times(outcome, 0, last),
        "Polls that failed meanwhile": str(failed),
        "Share of the machine: site, scheduler, database": ", ".join(
            f"{seconds / machine:.0%}" for seconds in cpu.values()
        ),
    }


def event_figures(outcome: Outcome, direct: float | None) -> dict[str, str]:
    took, first_round = outcome.finished - outcome.started, outcome.end_of_round(1)
    ratios = [
        estimate / (outcome.finished - at)
        for at, estimate in outcome.estimates
        if first_round < at < outcome.finished - LAST_SECONDS
    ]
    return {
        "The tournament's share of the workers' time: while it had work, and in all": (
            f"{outcome.share_while_it_had_work():.0%}, {outcome.share_of_the_event():.0%}"
        ),
        "From the start to the podium": f"{took:.0f} s",
        "Speed relative to `spar tournament`": f"{direct / took:.2f}" if direct else "",
        "A poll during play: median, 99th percentile": poll_times(
            outcome, outcome.started, outcome.killed or outcome.finished
        ),
        "Estimated time left, over the true time": f"{min(ratios):.2f} to {max(ratios):.2f}",
        "A new upload's first rating during play": f"{outcome.first_rating_seconds:.0f} s",
        "Killed with -9 after": f"{outcome.killed - outcome.started:.0f} s",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", action="append", choices=["SQLite", "PostgreSQL"])
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--boards", type=int, default=1)
    parser.add_argument("--rush-seconds", type=float, default=75, help="for all to sign up")
    parser.add_argument("--busy", type=int, default=0, help="other busy processes for each core")
    parser.add_argument("--rush-only", action="store_true", help="stop before the start")
    parser.add_argument("--no-reference", action="store_true", help="skip `spar tournament`")
    options = parser.parse_args()

    columns = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder, direct = Path(scratch), None
        *bots, late_bot = write_bots(folder / "bots", 201, cpp=5, java=5, slow=3, broken=5)
        if not (options.rush_only or options.no_reference):
            direct = time_command(bots, options.rounds, options.boards, folder / "cache")
        for name in options.database or ["SQLite", "PostgreSQL"]:
            with ExitStack() as stack:
                server = stack.enter_context(Postgres()) if name == "PostgreSQL" else None
                (folder / name).mkdir()
                url = server.url if server else ""
                arena = Arena(folder / name, "--cores", str(CORES), SPAR_DATABASE_URL=url)
                stack.enter_context(arena)
                stack.enter_context(busy_processes(options.busy * os.cpu_count()))
                contest = Contest(
                    arena,
                    bots,
                    options.rush_seconds,
                    server and server.process.pid,
                    rounds=options.rounds,
                    boards=options.boards,
                )
                try:
                    outcome = contest.run(None if options.rush_only else late_bot)
                finally:
                    print(arena.output.partition("Press Ctrl-C to stop it.")[2], file=sys.stderr)
            columns[name] = rush_figures(outcome)
            if not options.rush_only:
                columns[name] |= event_figures(outcome, direct)
            # A full run is long, so what is known is shown at once.
            print(name, columns[name], file=sys.stderr)
    labels = next(iter(columns.values()))
    report(
        f"A Swiss of {len(bots)} in {options.rounds} rounds, {options.boards} boards a match"
        + (f"; `spar tournament` took {direct:.0f} s" if direct else ""),
        ["What", *columns],
        [[label, *(column[label] for column in columns.values())] for label in labels],
    )


if __name__ == "__main__":
    main()
