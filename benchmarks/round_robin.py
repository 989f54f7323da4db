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
        began = time.process_time()
        work()
        spent.append(time.process_time() - began)
    return f"{1000 * median(spent):.1f} ms"


@contextmanager
def timed_lock():
    """Gives the CPU seconds of each transaction under a tournament's lock."""
    from arena.tournaments import ledger

    locked, spent = ledger.locked, []

    @contextmanager
    def timed(tournament):
        began = time.process_time()
        with locked(tournament):
            yield
        spent.append(time.process_time() - began)

    with mock.patch.object(ledger, "locked", timed):
        yield spent


def near_its_end():
    from arena.games.models import Match
    from arena.tournaments import directing, ledger, starting
    from arena.tournaments.models import Fixture
    from tests.ranking.tournaments.play import by_chance
    from tests.site.tournaments import events

    tournament = events.opened(ENTRANTS, format="round-robin")
    directing.start(tournament, tournament.creator)
    # Started with no draw, which the made-up rounds replace.
    with mock.patch("arena.tournaments.running.update"):
        starting.close_and_start(tournament)
    with ledger.locked(tournament):
        contest, decide = ledger.contest_of(tournament), by_chance(1)
        for _ in range(ROUNDS_PLAYED // 2):
            drawn = [contest.record(fixture.key, decide(fixture)) for fixture in contest.draw()]
            ledger.store_drawn(tournament, drawn)
        fixtures = list(tournament.fixtures.only("pk"))
        over = {"kind": "tournament", "state": "finished", "tallied": True, "priority": 1}
        made = (Match(venue=tournament.venue, boards=1, **over) for _ in fixtures)
        for fixture, match in zip(fixtures, Match.objects.bulk_create(made), strict=True):
            fixture.match = match
        Fixture.objects.bulk_update(fixtures, ["match"], batch_size=500)
    return events.moved_on(tournament)


def measure():
    from django.test import Client

    from arena.tournaments import running
    from arena.tournaments.advance import advance
    from arena.tournaments.views.polling import cache
    from tests.site.tournaments import events

    tournament = near_its_end()
    yield "`advance` with nothing to do", cpu_ms(advance)
    for match in events.playing(tournament)[:5]:
        events.play(match)
    yield "`advance` while five results wait for more", cpu_ms(advance, times=1)
    with timed_lock() as held:
        yield "An update, every 9 s", cpu_ms(lambda: running.update(tournament), times=1)
    yield "The part of it that holds the lock", f"{1000 * sum(held):.1f} ms"
    for match in events.playing(tournament)[:95]:
        events.play(match)
    with timed_lock() as held:
        yield "`advance` at the end of a round", cpu_ms(advance, times=1)
    yield "The part of it that holds the lock", f"{1000 * sum(held):.1f} ms"
    tournament.refresh_from_db()

    entrant, organiser = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
    entrant.force_login(events.person("pupil7"))
    organiser.force_login(tournament.creator)

    def get(client, part, afresh=False):
        if afresh:
            cache.clear()
        answer = client.get(f"/tournaments/cup/{part}")
        assert answer.status_code in (200, 204), part
        answer.getvalue()

    yield "A poll with no news", cpu_ms(lambda: get(entrant, f"?revision={tournament.revision}"))
    yield "An entrant's poll with news", cpu_ms(lambda: get(entrant, "?revision=0"))
    for part in PAGES:
        yield f"`{part or './'}`, uncached", cpu_ms(lambda p=part: get(organiser, p, afresh=True))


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
