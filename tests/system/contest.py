"""A class holds a Swiss tournament on a real `spar up`, from the first sign-up to the podium.

`benchmarks.contest` runs it at full size and times it. `test_contest` runs a short form.
"""

import re
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

import psutil

from tests.support import eventually
from tests.system.arena import alive
from tests.system.cluster import send_signal
from tests.system.students import Browser

PAGE, API = "/tournaments/cup/", "/api/v1/tournaments/cup/"
# As often as the organiser's page polls.
ORGANISER_POLL_SECONDS = 3
LOG_LINE = re.compile(
    r"(\S+ \S+) INFO arena\.jobs\.leases: "
    r"job (\d+) \((\w+) (\d+)\): (?:attempt \d+ (claimed)|done)"
)
READ_DATABASE = """
    answer = {
        "versions": list(Version.objects.filter(bot__house=False).order_by("pk").values_list(
            "pk", "bot__name"
        )),
        "checks": list(Check.objects.filter(is_initial=True).values_list("pk", "version")),
        "matches": [
            [match.pk, match.kind, match.label, match.created_at.timestamp()]
            for match in Match.objects.all()
        ],
    }
"""


@dataclass
class Upload:
    """When each thing happened to one upload."""

    name: str
    build_started: float = 0
    built: float = 0
    check_started: float = 0
    verdict: float = 0


@dataclass
class PlayedJob:
    """A job that played some boards. `kind` and `label` are those of its match."""

    kind: str
    label: str
    queued: float
    started: float
    ended: float


@dataclass
class Outcome:
    first_sign_up: float = 0
    last_upload: float = 0
    started: float = 0
    finished: float = 0
    killed: float = 0
    # In the order in which the site took them.
    uploads: list[Upload] = field(default_factory=list)
    # By part of the arena, from the first sign-up to the last verdict.
    rush_cpu_seconds: dict[str, float] = field(default_factory=dict)
    rush_seconds: float = 0
    polls: list = field(default_factory=list)
    # The time of each request, and the seconds that the site estimated to be left.
    estimates: list[tuple[float, float]] = field(default_factory=list)
    jobs: list[PlayedJob] = field(default_factory=list)
    first_rating_seconds: float = 0
    standings: list = field(default_factory=list)
    podium: str = ""

    def share_of_the_event(self):
        """The tournament's share of the workers' time, with the gaps between rounds included."""
        return self._share([(self.started, self.end_of_round(None))])

    def share_while_it_had_work(self):
        """The same, from each round's draw until its last job was claimed."""
        spans = {}
        for job in self.jobs:
            if job.kind == "tournament":
                drawn, claimed = spans.get(job.label, (job.queued, job.started))
                spans[job.label] = min(drawn, job.queued), max(claimed, job.started)
        return self._share(spans.values())

    def _share(self, spans):
        seconds = Counter()
        for job in self.jobs:
            for start, end in spans:
                seconds[job.kind] += max(0, min(end, job.ended) - max(start, job.started))
        return seconds["tournament"] / seconds.total()

    def most_overtaken(self):
        """The most uploads whose builds started before that of one earlier upload."""
        return max(
            sum(later.build_started < upload.build_started for later in self.uploads[place + 1 :])
            for place, upload in enumerate(self.uploads)
        )

    def most_builds_before_a_check(self):
        """The most builds that started between one upload's build and its check."""
        return max(
            sum(upload.built < other.build_started < upload.check_started for other in self.uploads)
            for upload in self.uploads
        )

    def end_of_round(self, number):
        """When the round's last job ended. None stands for the last round."""
        played = [job for job in self.jobs if job.kind == "tournament"]
        return max(job.ended for job in played if not number or job.label == f"Round {number}")


class Contest:
    def __init__(self, arena, bots, rush_seconds, database_pid=None, **settings):
        self.arena, self.bots, self.rush_seconds = arena, bots, rush_seconds
        self.database_pid, self.settings = database_pid, settings
        self.outcome = Outcome()
        self._stop = threading.Event()
        self._entered = []

    def run(self, late_bot=None, timeout=3600):
        """`late_bot` is a bot that is uploaded for the ladder while the tournament runs."""
        with ThreadPoolExecutor(len(self.bots) + 1) as threads:
            try:
                self._create()
                self._rush(threads, timeout)
                if late_bot:
                    self._play(threads, late_bot, timeout)
            finally:
                self._stop.set()
        self._read_records()
        return self.outcome

    def _create(self):
        token = self.arena.shell("""
            from arena.accounts import tokens
            answer = tokens.issue(User.objects.create_user("teacher"), "contest")[1]
        """)
        self._teacher = Browser(self.arena.url).http
        self._teacher.headers["Authorization"] = f"Bearer {token}"
        settings = {"name": "Cup", "format": "swiss", **self.settings}
        self._teacher.post("/api/v1/tournaments/", json=settings).raise_for_status()
        ladder = "/api/v1/ladders/classic/standings/"
        eventually(lambda: any(row["games"] for row in self._get(ladder)["results"]))

    def _rush(self, threads, timeout):
        outcome, before = self.outcome, self._cpu_seconds()
        outcome.first_sign_up = time.time()
        students = [threads.submit(self._student, place) for place in range(len(self.bots))]

        def all_entered():
            for student in students:
                if student.done():
                    student.result()
            return len(self._entered) == len(self.bots)

        def all_checked():
            time.sleep(ORGANISER_POLL_SECONDS)
            return all(e["status"] != "checking" for e in self._get(f"{API}desk/")["unready"])

        eventually(all_entered, timeout)
        outcome.last_upload = max(self._entered)
        eventually(all_checked, timeout)
        outcome.rush_seconds = time.time() - outcome.first_sign_up
        outcome.rush_cpu_seconds = {
            part: seconds - before[part] for part, seconds in self._cpu_seconds().items()
        }

    def _student(self, place):
        if self._stop.wait(self.rush_seconds * place / len(self.bots)):
            return
        bot, browser = self.bots[place], Browser(self.arena.url)
        browser.open(PAGE)
        browser.sign_up(f"student{place}", then=f"{PAGE}enter/")
        file = {"file": (bot.path.name, bot.path.read_bytes())}
        entry = browser.submit(f"{PAGE}enter/", {"upload": "", "name": bot.name}, file)
        assert entry.url.path == f"{PAGE}entrants/{bot.name}/", entry.text
        self._entered.append(time.time())
        browser.keep_open(PAGE, self._stop, self.outcome.polls)

    def _play(self, threads, late_bot, timeout):
        outcome = self.outcome
        outcome.started = time.time()
        self._teacher.post(f"{API}start/").raise_for_status()
        halfway, waiting = self.settings["rounds"] // 2, None
        while self._get(API)["state"] != "finished":
            assert time.time() < outcome.started + timeout, "the tournament is stuck"
            if (seconds := self._get(f"{API}desk/")["seconds_left"]) is not None:
                outcome.estimates.append((time.time(), seconds))
            waiting = waiting or threads.submit(self._wait_for_rating, late_bot)
            if not outcome.killed and waiting.done() and self._is_drawn(halfway + 1):
                self._kill_and_restart()
            time.sleep(ORGANISER_POLL_SECONDS)
        outcome.finished = datetime.fromisoformat(self._get(API)["finished_at"]).timestamp()
        outcome.first_rating_seconds = waiting.result(0)
        outcome.standings = self._get(f"{API}standings/", page_size=250)["results"]
        outcome.podium = Browser(self.arena.url).open(PAGE).text

    def _is_drawn(self, round):
        return self._get(f"{API}fixtures/", round=round, page_size=1)["results"]

    def _wait_for_rating(self, bot):
        browser = Browser(self.arena.url)
        browser.sign_up("latecomer", then="/bots/new/")
        started = time.time()
        fields = {"name": bot.name, "rule_set": "classic"}
        browser.submit("/bots/new/", fields, {"file": (bot.path.name, bot.path.read_bytes())})
        while not self._stop.wait(1):
            entry = browser.http.get(f"/api/v1/ladders/classic/entries/{bot.name}/")
            if entry.is_success and entry.json()["games"]:
                return time.time() - started
        raise AssertionError("the late bot got no rating")

    def _kill_and_restart(self):
        self.outcome.killed = time.time()
        processes = self.arena.processes()
        send_signal(processes, signal.SIGKILL)
        self.arena.process.wait()
        eventually(lambda: not alive(processes))
        self.arena.start()

    def _get(self, path, **parameters):
        return self._teacher.get(path, params=parameters).raise_for_status().json()

    def _cpu_seconds(self):
        parts = {"site": [], "scheduler": [], "database": []}
        for child in psutil.Process(self.arena.process.pid).children():
            if part := {"gunicorn": "site", "django": "scheduler"}.get(child.cmdline()[3]):
                parts[part].append(child)
        if self.database_pid:
            parts["database"].append(psutil.Process(self.database_pid))
        return {part: sum(map(cpu_seconds, roots)) for part, roots in parts.items()}

    def _read_records(self):
        records = self.arena.shell(READ_DATABASE)
        matches, started = {pk: about for pk, *about in records["matches"]}, {}
        uploads = {version: Upload(name) for version, name in records["versions"]}
        subjects = {"build": uploads, "check": {c: uploads.get(v) for c, v in records["checks"]}}
        steps = {"build": ("build_started", "built"), "check": ("check_started", "verdict")}
        log = self.arena.log
        for stamp, job, kind, subject, claimed in LOG_LINE.findall(log):
            at = datetime.fromisoformat(stamp.replace(",", ".")).replace(tzinfo=UTC).timestamp()
            if kind != "play":
                if upload := subjects[kind].get(int(subject)):
                    setattr(upload, steps[kind][0 if claimed else 1], at)
            elif claimed:
                started[job] = at
            elif job in started:
                self.outcome.jobs.append(PlayedJob(*matches[int(subject)], started[job], at))
        entered = {bot.name for bot in self.bots}
        self.outcome.uploads = [upload for upload in uploads.values() if upload.name in entered]


def cpu_seconds(root):
    """The CPU time of a process and its descendants, including those that have ended."""
    total = 0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
