"""How many workers a site on PostgreSQL and Redis can serve, with up to 1,000 fake ones."""

import argparse
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import psutil

from benchmarks.fake_workers import Counts, FakeWorkers
from benchmarks.report import report
from matches import replay
from matches.deals import seed_hash
from matches.worker.protocol import GameReport
from tests.support import eventually, spar
from tests.system.cluster import Cluster
from tests.system.contest import cpu_seconds

SEED, BOTS, BOARDS = "recorded", 1000, 36
SETTLE_SECONDS, MEASURE_SECONDS = 10, 20
LADDER = """
    from django.db import transaction
    from django.utils import timezone
    from arena.jobs import workers
    from arena.ladders.services import seasons
    from tests.site import factories
    with transaction.atomic():
        factories.make_bot("house:rulebook")
        seasons.open_standard_ladders()
        Ladder.objects.exclude(slug="classic").update(closed_at=timezone.now())
        for number in range({bots}):
            factories.make_bot(f"bot{{number}}", User.objects.create(username=f"author{{number}}"))
        Check.objects.update(seconds_per_game={seconds_per_game})
    answer = workers.issue_token("benchmark")
"""
# Recorded games pass the site's check only in a match that has their seed.
ONE_SEED = f"""
    CREATE FUNCTION one_seed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        NEW.seed = '{SEED}'; NEW.seed_hash = '{seed_hash(SEED)}'; RETURN NEW;
    END $$;
    CREATE TRIGGER one_seed BEFORE INSERT ON games_match FOR EACH ROW EXECUTE FUNCTION one_seed()
"""
UNCOUNTED = "SELECT count(*) FROM games_match WHERE state = 'finished' AND NOT tallied"
MATCHES = "SELECT count(*) FROM games_match"


def record(folder: Path) -> list[bytes]:
    folder.mkdir()
    bots = ["house:rulebook"] * 2
    spar("match", *bots, "--boards", BOARDS, "--seed", SEED, "--replays", folder, check=True)
    lines = [
        msgspec.json.encode(GameReport(msgspec.Raw(replay.encode(replay.read(path))), [""] * 4))
        + b"\n"
        for path in sorted(folder.iterdir())
    ]
    return [b"".join(lines[table : table + 2]) for table in range(0, len(lines), 2)]


@contextmanager
def start_arena(
    folder: Path, recorded: list[bytes], seconds_per_game: float
) -> Iterator[tuple[Cluster, FakeWorkers]]:
    folder.mkdir()
    # The workers' server has one process fewer than the site: two, for the two cores.
    settings = {"SPAR_WEB_PROCESSES": 3, "SPAR_LOG_LEVEL": "WARNING"}
    with Cluster(folder, "arena.worker_api_server", **settings) as cluster:
        cluster.shell(
            f"from django.db import connection; connection.cursor().execute({ONE_SEED!r})"
        )
        token = cluster.shell(LADDER.format(bots=BOTS, seconds_per_game=seconds_per_game))
        playing = "SELECT count(*) FROM ladders_entry WHERE version_id IS NOT NULL"
        eventually(lambda: cluster.sql(playing)[0][0] > BOTS)
        fakes = FakeWorkers(cluster.port, token, cluster.broker.url, recorded, seconds_per_game)
        try:
            yield cluster, fakes
        finally:
            fakes.working.clear()
            fakes.stopped.set()
            time.sleep(6)
            print(cluster.site.log[-2000:], cluster.scheduler.log[-2000:], sep="", end="")


def measure(cluster: Cluster, fakes: FakeWorkers, workers: int) -> list[object]:
    def cpu() -> list[float]:
        parts = [cluster.site, cluster.scheduler, cluster.database]
        return [cpu_seconds(psutil.Process(part.process.pid)) for part in parts]

    fakes.grow_to(workers)
    time.sleep(SETTLE_SECONDS)
    before, counts = cpu(), Counts()
    fakes.counts = counts
    time.sleep(MEASURE_SECONDS)
    fakes.counts = Counts()
    site, scheduler, database = (end - start for start, end in zip(before, cpu(), strict=True))
    row = [
        f"{workers:,}",
        f"{counts.games / counts.jobs:.0f}",
        f"{counts.jobs / MEASURE_SECONDS:.1f}",
        f"{counts.seconds_played / MEASURE_SECONDS / workers:.0%}",
        f"{1000 * site / counts.games:.1f}",
        *(f"{1000 * seconds / counts.jobs:.1f}" for seconds in (site, scheduler, database)),
        f"{1000 * statistics.median(counts.claim_seconds):.0f}",
        dict(counts.errors) or 0,
    ]
    print(*row, sep="  ", file=sys.stderr)
    return row


def scheduler_alone(cluster: Cluster, fakes: FakeWorkers) -> float:
    """Matches a second that the scheduler adds to the ladder and replaces with new ones.

    It is stopped while the workers empty the queue, and then timed while it catches up.
    """
    jobs = "SELECT count(*) FROM jobs_job WHERE state = %s"
    cluster.scheduler.stop()
    eventually(lambda: cluster.sql(jobs, "waiting") == [(0,)], 180)
    fakes.working.clear()
    eventually(lambda: not fakes.busy, 180)
    ((finished,),), before = cluster.sql(UNCOUNTED), cluster.sql(MATCHES)[0][0]
    cluster.scheduler.start()
    eventually(
        lambda: cluster.sql(UNCOUNTED) != [(finished,)] or cluster.sql(MATCHES)[0][0] > before
    )
    started = time.perf_counter()
    eventually(lambda: cluster.sql(UNCOUNTED) == [(0,)])
    made = min(finished, 2 * fakes.size)
    eventually(lambda: cluster.sql(MATCHES)[0][0] >= before + made)
    return made / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", type=int, nargs="*", default=[100], help="workers, quick bots")
    parser.add_argument("--slow", type=int, nargs="*", default=[100, 300, 1000])
    options = parser.parse_args()
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))

    rows, rate = [], 0.0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        recorded = record(folder / "recorded")
        if options.quick:
            with start_arena(folder / "quick", recorded, 0.25) as running:
                rows += [measure(*running, workers) for workers in options.quick]
        if options.slow:
            with start_arena(folder / "slow", recorded, 2.5) as running:
                rows += [measure(*running, workers) for workers in options.slow]
                rate = scheduler_alone(*running)
    header = ["Workers", "Games a match", "Matches a second", "Workers busy", "Site, ms a game"]
    header += ["Site, ms a match", "Scheduler", "PostgreSQL", "A claim, ms", "Errors"]
    report(f"Fake workers on a ladder of {BOTS:,} bots", header, rows)
    if rate:
        print(f"\nThe scheduler by itself counts and replaces {rate:.0f} matches a second.")


if __name__ == "__main__":
    main()
