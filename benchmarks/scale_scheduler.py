"""What a ladder match costs the scheduler with 1,000 workers. It runs inside a generated arena."""

import random
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from django.db import connection, transaction
from django.utils import timezone

from arena.games import lifecycle
from arena.games.models import Game, Match, Participant
from arena.jobs.models import Worker
from arena.ladders.models import Ladder
from arena.ladders.ratings import refit
from arena.ladders.tasks import advance_ladders
from tests.site import factories

WORKERS = 1000
# As many as end between two passes at 200 a second.
MATCHES_A_PASS = 150
PASSES = 7


def measure() -> dict[str, float]:
    """In milliseconds. Refits are left out, since they are held to a share of the time."""
    ladder = Ladder.objects.get(slug="classic")
    for number in range(WORKERS):
        factories.make_worker(f"worker {number}")
    costs, longest = [], []
    with patch.object(refit, "is_due", return_value=False):
        for _ in range(1 + PASSES):
            ended = _finish_some(ladder)
            # Every bot always needs more games, as on a young ladder.
            ladder.players.update(boards=30, boards_played=30, standard_error=60)
            Worker.objects.update(seen_at=timezone.now())
            before, started = Match.objects.count(), time.process_time()
            with _transaction_times() as times:
                advance_ladders()
            used, made = time.process_time() - started, Match.objects.count() - before
            if ended:
                costs.append(used / min(made, ended))
                longest.append(max(times))
    return {
        "scheduler": 1000 * statistics.median(costs),
        "scheduler_lock": 1000 * statistics.median(longest),
    }


@transaction.atomic
def _finish_some(ladder: Ladder) -> int:
    """Give the oldest matches made-up results."""
    ids = list(ladder.venue.matches.filter(state="playing").values_list("pk", flat=True))
    matches = Match.objects.filter(pk__in=sorted(ids)[:MATCHES_A_PASS])
    sample = Game.objects.earliest("pk")
    Game.objects.bulk_create(
        Game(
            match=match,
            board=board,
            table=table,
            result=sample.result | {"ranks": random.sample([1, 2], 2)},
        )
        for match in matches
        for board in range(1, match.boards + 1)
        for table in (0, 1)
    )
    Participant.objects.filter(match__in=matches).update(
        totals=sample.match.participants.first().totals
    )
    lifecycle.get_jobs(matches).delete()
    return matches.update(state="finished", finished_at=timezone.now())


@contextmanager
def _transaction_times() -> Iterator[list[float]]:
    """The seconds from each transaction's first statement to its commit."""
    times: list[float] = []

    def watch(execute, *query):
        if connection.in_atomic_block and not connection.run_on_commit:
            started = time.perf_counter()
            transaction.on_commit(lambda: times.append(time.perf_counter() - started))
        return execute(*query)

    with connection.execute_wrapper(watch):
        yield times
