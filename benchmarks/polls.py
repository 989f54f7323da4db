"""What the open pages of a Swiss tournament of 200 cost the site: `python -m benchmarks.polls`.

Each entrant keeps a page open and polls as its HTML says. The clock is simulated, so that only
the CPU time of the requests is measured: in one process, with compression, without a web server.
"""

import gzip
import html
import os
import re
import tempfile
import time
from collections import defaultdict
from statistics import fmean
from unittest import mock

import django
import msgspec

from benchmarks.report import report

ENTRANTS, ENTRY_SECONDS, CHECK_SECONDS = 200, 75, 20
PLAY_SECONDS, MATCHES_A_SECOND = 150, 3
POLLER = re.compile(r'hx-get="([^"]+)" hx-trigger="every (\d+)s"')


class Tab:
    """One user's open page."""

    def __init__(self, user, url, now):
        from django.test import Client

        self.client = Client(SERVER_NAME="localhost", HTTP_ACCEPT_ENCODING="gzip")
        self.client.force_login(user)
        self._read(self.client.get(url))
        self.due = now + self.interval

    def _read(self, answer):
        body = gzip.decompress(answer.content) if "Content-Encoding" in answer else answer.content
        url, interval = POLLER.search(body.decode()).groups()
        self.url, self.interval = html.unescape(url), int(interval)

    def poll(self, now):
        """The answer's status, and the CPU seconds that it took."""
        started = time.process_time()
        answer = self.client.get(self.url, HTTP_HX_REQUEST="true")
        spent = time.process_time() - started
        assert answer.status_code in (200, 204)
        if answer.status_code == 200:
            self._read(answer)
        self.due = now + self.interval
        return answer.status_code, spent


class Scenario:
    def __init__(self):
        from tests.site.tournaments import helpers

        self.now = time.time()
        self.tournament = helpers.open_tournament(0, format="swiss")
        self.tabs = {"The tournament's page": [], "An entry's page": []}
        self.spent = defaultdict(list)

    def take_entries(self, second):
        from arena.bots.checks import CHECK_JOB
        from arena.jobs.models import Job
        from arena.tournaments.services import entries
        from tests.site import factories
        from tests.site.tournaments import helpers

        def entered_by(second):
            return max(0, min(ENTRANTS, ENTRANTS * second // ENTRY_SECONDS))

        for number in range(entered_by(second), entered_by(second + 1)):
            user = helpers.get_user(f"pupil{number}")
            entry = entries.enter_bot(
                self.tournament, user, factories.make_bot(f"bot{number}", user)
            )
            for tabs, page in zip(self.tabs.values(), (self.tournament, entry), strict=True):
                tabs.append(Tab(user, page.get_absolute_url(), self.now))
        due = entered_by(second + 1 - CHECK_SECONDS) - entered_by(second - CHECK_SECONDS)
        for job in Job.objects.filter(kind=CHECK_JOB).order_by("pk")[:due]:
            factories.deliver_result(job, msgspec.json.encode(factories.PASSED_CHECKLIST))

    def play(self, second):
        from arena.tournaments.services import start
        from tests.site.tournaments import helpers

        if second == 0:
            start.request_start(self.tournament, self.tournament.creator)
        for match in helpers.get_playing_matches(self.tournament)[:MATCHES_A_SECOND]:
            helpers.play_match(match)

    def run(self, phase, step, seconds):
        from arena.tournaments.tasks import advance_tournaments

        self.spent.clear()
        for second in range(seconds):
            self.now += 1
            step(second)
            advance_tournaments()
            for page, tabs in self.tabs.items():
                for tab in tabs:
                    if tab.due <= self.now:
                        status, spent = tab.poll(self.now)
                        self.spent[page, status].append(spent)
        for page in self.tabs:
            quiet, news = self.spent[page, 204], self.spent[page, 200]
            means = (f"{1000 * fmean(times):.1f} ms" if times else "–" for times in (quiet, news))
            rate, cores = len(quiet + news) / seconds, sum(quiet + news) / seconds
            yield f"{page}, {phase}", f"{rate:.0f}", *means, f"{cores:.3f}"


def measure():
    scenario = Scenario()
    with mock.patch.multiple(time, time=lambda: scenario.now, monotonic=lambda: scenario.now):
        yield from scenario.run("entries", scenario.take_entries, ENTRY_SECONDS + CHECK_SECONDS)
        yield from scenario.run("play", scenario.play, PLAY_SECONDS)


def main() -> None:
    from django.core.management import call_command

    with tempfile.TemporaryDirectory() as data:
        os.environ.pop("SPAR_DATABASE_URL", None)
        os.environ.update(SPAR_DATA=data, SPAR_LOG_LEVEL="WARNING")
        os.environ["DJANGO_SETTINGS_MODULE"] = "arena.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        header = ["All keep open", "Polls a second", "No news", "News", "Cores"]
        report(f"{ENTRANTS} entrants poll a Swiss tournament", header, list(measure()))


if __name__ == "__main__":
    main()
