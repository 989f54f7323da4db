"""What a round robin of 200 costs the site near its end: `python -m benchmarks.round_robin`.

The earlier rounds' results are made up and written straight to a fresh SQLite database.
"""

import os
import tempfile
import time
from contextlib import contextmanager
from statistics import median
from unittest import mock

import django

from benchmarks.report import report

ENTRANTS, ROUNDS_PLAYED = 200, 196
PAGES = ["", "cross-table/", "matches/", "entrants/", "entrants/bot7/", "screen/"]
PAGES += ["cross-table/?across=2", "standings.csv", "manage/", "manage/matches/"]


def cpu_ms(work, times=5) -> str:
    spent = []
    for _ in range(times):
        started = time.process_time()
        work()
        spent.append(time.process_time() - started)
    return f"{1000 * median(spent):.1f} ms"


@contextmanager
def timed_lock():
    """Yield the CPU seconds of each transaction under a tournament's lock."""
    from arena.tournaments.services import store

    locked, spent = store.lock_tournament, []

    @contextmanager
    def timed(tournament):
        started = time.process_time()
        with locked(tournament):
            yield
        spent.append(time.process_time() - started)

    with mock.patch.object(store, "lock_tournament", timed):
        yield spent


def create_nearly_finished_tournament():
    from arena.games.models import Match
    from arena.tournaments.models import Fixture
    from arena.tournaments.services import start, store
    from tests.ranking.tournaments.simulation import random_results
    from tests.site.tournaments import helpers

    tournament = helpers.open_tournament(ENTRANTS, format="round-robin")
    start.request_start(tournament, tournament.creator)
    # Started with no draw, which the made-up rounds replace.
    with mock.patch("arena.tournaments.services.rounds.update_tournament"):
        start.close_and_start_if_due(tournament)
    with store.lock_tournament(tournament):
        contest, decide = store.load_contest(tournament), random_results(1)
        for _ in range(ROUNDS_PLAYED // 2):
            drawn = [contest.record(fixture.key, decide(fixture)) for fixture in contest.draw()]
            store.create_fixtures(tournament, drawn)
        fixtures = list(tournament.fixtures.only("pk"))
        over = {"kind": "tournament", "state": "finished", "tallied": True, "priority": 1}
        made = (Match(venue=tournament.venue, boards=1, **over) for _ in fixtures)
        for fixture, match in zip(fixtures, Match.objects.bulk_create(made), strict=True):
            fixture.match = match
        Fixture.objects.bulk_update(fixtures, ["match"], batch_size=500)
    return helpers.advance_and_reload(tournament)


def measure():
    from django.test import Client

    from arena.tournaments.services import rounds
    from arena.tournaments.tasks import advance_tournaments
    from arena.tournaments.views.polling import page_cache
    from tests.site.tournaments import helpers

    tournament = create_nearly_finished_tournament()
    yield "`advance_tournaments` with nothing to do", cpu_ms(advance_tournaments)
    for match in helpers.get_playing_matches(tournament)[:5]:
        helpers.play_match(match)
    yield (
        "`advance_tournaments` while five results wait for more",
        cpu_ms(advance_tournaments, times=1),
    )
    with timed_lock() as held:
        yield "An update, every 9 s", cpu_ms(lambda: rounds.update_tournament(tournament), times=1)
    yield "The part of it that holds the lock", f"{1000 * sum(held):.1f} ms"
    for match in helpers.get_playing_matches(tournament)[:95]:
        helpers.play_match(match)
    with timed_lock() as held:
        yield "`advance_tournaments` at the end of a round", cpu_ms(advance_tournaments, times=1)
    yield "The part of it that holds the lock", f"{1000 * sum(held):.1f} ms"
    tournament.refresh_from_db()

    entrant, organiser = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
    entrant.force_login(helpers.get_user("pupil7"))
    organiser.force_login(tournament.creator)

    def get(client, part, uncached=False):
        if uncached:
            page_cache.clear()
        answer = client.get(f"/tournaments/cup/{part}")
        assert answer.status_code in (200, 204), part
        answer.getvalue()

    yield "A poll with no news", cpu_ms(lambda: get(entrant, f"?revision={tournament.revision}"))
    yield "An entrant's poll with news", cpu_ms(lambda: get(entrant, "?revision=0"))
    for part in PAGES:
        yield f"`{part or './'}`, uncached", cpu_ms(lambda p=part: get(organiser, p, uncached=True))


def main() -> None:
    from django.core.management import call_command

    with tempfile.TemporaryDirectory() as data:
        os.environ.pop("SPAR_DATABASE_URL", None)
        os.environ.update(SPAR_DATA=data, SPAR_LOG_LEVEL="WARNING")
        os.environ["DJANGO_SETTINGS_MODULE"] = "arena.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        title = f"A round robin of {ENTRANTS}, after {ROUNDS_PLAYED} of its rounds"
        report(title, ["What", "CPU"], list(measure()))


if __name__ == "__main__":
    main()
