"""How soon a new arena on 2 cores has settled ratings, and goes idle.

`python -m benchmarks.new_arena [MINUTES]` gives up after 30 minutes, or as many as are given.
"""

import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks.report import report
from ranking.matchmaking import SETTLED_THRESHOLD
from ranking.rating import MIN_ESTABLISHED_BOARDS
from tests.system.arena import Arena
from tests.system.contest import cpu_seconds

QUICK_BOTS = ("house:random", "house:rulebook", "house:counter")
# With no job for this long the arena is idle. It is longer than any pause of the costly bots.
QUIET_SECONDS = 30
IDLE_SECONDS = 60
CLASSIC = """
    SELECT bot.name, player.boards, player.standard_error FROM ladders_entry entry
    JOIN bots_bot bot ON bot.id = entry.bot_id
    JOIN ladders_ratedplayer player ON player.id = entry.player_id
    JOIN ladders_ladder ladder ON ladder.id = entry.ladder_id WHERE ladder.slug = 'classic'
"""


def is_settled(boards: int, standard_error: float) -> bool:
    """As docs/ratings.md defines it."""
    small_error, many_boards = SETTLED_THRESHOLD
    return boards >= MIN_ESTABLISHED_BOARDS and (
        standard_error <= small_error or boards >= many_boards
    )


def watch(database: sqlite3.Connection, started: float, limit: float) -> list[list[str]]:
    """It reads the database, since requests would take the site's time from the arena."""
    settled = idle_since = None
    busy = time.monotonic() - started
    while idle_since is None and (now := time.monotonic() - started) < limit:
        done = {name for name, *rating in database.execute(CLASSIC) if is_settled(*rating)}
        if settled is None and done.issuperset(QUICK_BOTS):
            settled = now
        if database.execute("SELECT count(*) FROM jobs_job").fetchone()[0]:
            busy = now
        elif settled is not None and now - busy >= QUIET_SECONDS:
            idle_since = busy
        time.sleep(0.5)

    def after(seconds: float | None) -> str:
        return f"not within {limit:.0f} s" if seconds is None else f"{seconds:.0f} s"

    games, seconds = database.execute(
        "SELECT (SELECT count(*) FROM games_game), total(seconds) FROM games_match"
    ).fetchone()
    return [
        ["Classic's quick house bots are settled", after(settled)],
        ["The arena is idle", after(idle_since)],
        ["Games played", f"{games:,}"],
        ["The workers' time for them", f"{seconds:.0f} s"],
    ]


def idle_share(arena: Arena) -> float:
    supervisor = psutil.Process(arena.process.pid)
    before = cpu_seconds(supervisor)
    time.sleep(IDLE_SECONDS)
    return (cpu_seconds(supervisor) - before) / IDLE_SECONDS


def main(minutes: float) -> None:
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        Arena(Path(folder), "--cores", "2", SPAR_INSTALL_EXPERT=True) as arena,
    ):
        path = next(arena.data.glob("*.sqlite3"))
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            rows = watch(database, started, 60 * minutes)
        rows.append(["All its processes then use", f"{idle_share(arena):.1%} of a core"])
    report("A new arena on 2 cores, from the start of `spar up`", ["What", "Figure"], rows)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 30)
