"""The measurements of `benchmarks.scale`, which run inside a generated arena."""

import re
import statistics
import threading
import time
from collections.abc import Callable

from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from arena.accounts.models import User
from arena.bots.models import Bot
from arena.games import lifecycle
from arena.games.models import Game, Match
from arena.jobs.models import FairShareUsage
from arena.ladders.models import Ladder
from arena.ladders.ratings import refit, running_totals
from benchmarks import fake_history, scale_scheduler
from bots.house.rulebook.bot import Rulebook
from spades import Rules
from tests.site import factories

RUNS = 7
PATHS = """
    / /rules/ /status/ /bots/ /bots/mine/ /bots/bot7/ /bots/house:rulebook/ /bots/bot7/versions/
    /ladders/ /ladders/classic/ /ladders/classic/?page=2 /ladders/classic/bots/bot7/
    /ladders/classic/bots/house:rulebook/ /matches/ /matches/?page=20 /matches/?bot=bot7
    /matches/?bot=bot7&opponent=house:rulebook /matches/?bot=house:rulebook&lost=true
    /matches/?faulted=true /matches/?kind=challenge /matches/?state=playing /matches/50/
    /matches/50/games/1/0/ /matches/50/games/1/0/story/ /challenges/ /challenges/new/?bot=bot7
    /tournaments/ /tournaments/cup/ /tournaments/cup/screen/ /tournaments/cup/entrants/bot7/
    /api/v1/bots/ /api/v1/bots/bot7/versions/ /api/v1/matches/ /api/v1/matches/?bot=bot7
    /api/v1/matches/50/games/ /api/v1/ladders/ /api/v1/ladders/classic/standings/
    /bots/bot7/versions/5/ /api/v1/bots/bot7/ladders/ /api/v1/challenges/ /api/v1/tournaments/
    /api/v1/tournaments/cup/fixtures/ /api/v1/tournaments/cup/standings/
    /api/v1/tournaments/cup/entries/
""".split()  # noqa: SIM905


def generate(bots: int) -> None:
    fake_history.history(bots)
    fake_history.bracket(entrants=min(bots, 128), rounds=2)
    if connection.vendor == "postgresql":
        # As its autovacuum would have done while the arena grew.
        connection.cursor().execute("VACUUM ANALYZE")


def measure() -> dict[str, object]:
    author, visitor = (
        Client(SERVER_NAME="localhost", HTTP_ACCEPT_ENCODING="gzip") for _ in range(2)
    )
    author.force_login(User.objects.get(username="author7"))
    pages = {path: max(_page(client, path) for client in (visitor, author)) for path in PATHS}
    bracket = visitor.get("/tournaments/cup/", HTTP_ACCEPT_ENCODING="").text
    poll = re.search(r'hx-get="([^"]+)"', bracket)[1]
    return {
        "games": Game.objects.count(),
        "pages": pages,
        "poll": _page(visitor, poll)[0],
        "longest_game": _page(visitor, _longest_game())[0],
        **_refit(),
        **_intake(),
        **scale_scheduler.measure(),
    }


def _milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)


def _page(client: Client, path: str) -> tuple[float, int]:
    """The median time, and the number of queries."""
    median = statistics.median(_milliseconds(lambda: client.get(path)) for _ in range(RUNS))
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code in (200, 204, 302, 401), path
    return median, len(queries)


def _longest_game() -> str:
    """The URL of the viewer's data for a classic game that runs to its limit of rounds."""
    match = factories.make_match(*Bot.objects.filter(name__in=["bot1", "bot2"]), rules=Rules())
    factories.play_match(
        match, strategies=[factories.make_random_strategy(side) for side in (0, 1)]
    )
    assert match.games.first().summary.rounds == Rules().max_rounds
    return f"/matches/{match.pk}/games/1/0/story/"


def _refit() -> dict[str, float]:
    """Every rating changes, and meanwhile another connection keeps writing."""
    ladder = Ladder.objects.get(slug="classic")
    waits, done = [], threading.Event()

    def keep_writing() -> None:
        while not done.wait(0.01):
            waits.append(_milliseconds(lambda: FairShareUsage.objects.update(start=0)))
        connection.close()

    times = []
    writer = threading.Thread(target=keep_writing)
    writer.start()
    for _ in range(3):
        ladder.players.update(elo=F("elo") + 1)
        ladder.refresh_from_db()
        times.append(_milliseconds(lambda: refit.refit_ratings(ladder)))
    done.set()
    writer.join()
    return {"refit": statistics.median(times), "longest_write": max(waits)}


def _intake() -> dict[str, float]:
    """A match of ten boards between bots that play as the rulebook does."""
    ladder = Ladder.objects.get(slug="classic")
    bots = list(Bot.objects.filter(name__in=["bot1", "bot2"]))

    def rulebook(request):
        hello = {"rules": ladder.rules.to_dict(), "sides": ladder.rules.sides, **request}
        return Rulebook(hello).decide(request)

    taking, tallies = [], []
    for _ in range(RUNS):
        match = factories.make_match(*bots, rules=ladder.rules, boards=10, venue=ladder.venue)
        job = lifecycle.get_jobs(match).get()
        body = factories.encode_result(factories.play_job_games(job, [rulebook] * 2))
        taking.append(_milliseconds(lambda job=job, body=body: factories.deliver_result(job, body)))
        tallies.append(_milliseconds(lambda: running_totals.count_matches(ladder)))
        assert Match.objects.get(pk=match.pk).tallied
    return {"intake": statistics.median(taking), "tally": statistics.median(tallies)}
