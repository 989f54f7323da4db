"""Users, bots and played matches for the site's tests.

`play_match` and `pass_checks` make the jobs' results in this process, which is quick.
`run_queued_jobs` runs the real worker's code, with real bot processes, against the real job API.
"""

import hashlib
import io
import random
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import msgspec
from django.conf import settings
from django.core import signals
from django.core.files.base import ContentFile
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections

from arena.accounts.models import User
from arena.bots import checks, versions
from arena.bots.models import Bot, Check, Version
from arena.games import lifecycle
from arena.games.models import Match, Venue
from arena.jobs import leases, workers
from arena.jobs.handlers import JobResult
from arena.jobs.models import Job, WorkerToken
from matches import replay
from matches.clock import Clock
from matches.in_process import play_in_process
from matches.packages import CheckFailure, Checklist, CheckStep
from matches.settings import MatchSettings
from matches.worker.bot_cache import BotCache
from matches.worker.job_loop import JobLoop
from matches.worker.protocol import GameReport, WorkerInfo
from matches.worker.site_client import SiteClient
from sandbox import open_sandbox
from spades import Rules
from tests.support import SHORTEST_BOT

PASSWORD = "thirteen tricks"
ONE_ROUND = Rules(max_rounds=1)
PASSED_CHECKLIST = Checklist(True, [CheckStep("A whole game", True)], seconds_per_game=0.1)
FAILED_CHECKLIST = Checklist(
    False, [CheckStep("Start", False)], CheckFailure("crash", "It exited with status 1.")
)


def make_user(name="author", **fields):
    return User.objects.create_user(name, password=PASSWORD, **fields)


def make_bot(name, owner=None, **fields):
    """Create a bot with a live version. It has no files, so `run_queued_jobs` cannot run it."""
    bot = Bot.objects.create(name=name, house=name.startswith("house:"), **fields)
    bot.owners.set([owner] if owner else [])
    make_version(bot)
    return bot


def make_version(bot, digest=None):
    """Create the bot's next version, and make it live without a build or a real check."""
    number = bot.versions.count() + 1
    digest = digest or hashlib.sha256(f"{bot.name} {number}".encode()).hexdigest()
    version = bot.versions.create(
        number=number,
        digest=digest,
        language="python",
        needs="python",
        uploader=bot.owners.first(),
        state=Version.State.READY,
        package=f"packages/{digest}.zip",
        package_digest=digest,
    )
    version.checks.create(
        **Check.to_field_values(Rules.named(bot.rule_set), Clock()),
        is_initial=True,
        state=Check.State.PASSED,
        report=msgspec.to_builtins(PASSED_CHECKLIST),
        seconds_per_game=PASSED_CHECKLIST.seconds_per_game,
    )
    checks.update_live_version(bot)
    return version


def upload(bot, owner, source=SHORTEST_BOT, filename="bot.py"):
    """Upload a version of a bot, or a new bot if given a name, and return the queued version."""
    bot = Bot(name=bot) if isinstance(bot, str) else bot
    content = source.encode() if isinstance(source, str) else source
    return versions.add_version(bot, ContentFile(content, name=filename), owner)[0]


def make_match(*bots, rules=ONE_ROUND, boards=1, kind=Match.Kind.LADDER, **options):
    """Queue a match between the bots' live versions, by default at a new public venue."""
    if "venue" not in options:
        options["venue"] = Venue.objects.create(name="Friendly", url="/")
    options.setdefault("account_user_id", None)
    live = [bot.live_version for bot in bots]
    return lifecycle.create_match(kind, live, rules, Clock(), boards, **options)


def make_worker_info(name="tester", languages=("python",), sandbox="none", **fields):
    fields = {"machine": "x86_64", "guards": {}, "problem": "", "slots": 1} | fields
    fields.setdefault("toolchains", dict.fromkeys(languages, "1.0"))
    return WorkerInfo(name, sandbox=sandbox, **fields)


def make_worker(name="tester", **fields):
    token, _ = WorkerToken.objects.get_or_create(name="tests", digest="-")
    return workers.register_worker(token, make_worker_info(name, **fields))


def sensible_strategy(request):
    """Bid low and play high. This is weak, but it always beats `reckless_strategy`."""
    legal = request["legal"]
    if request["type"] == "bid":
        return 3 if 3 in legal else legal[0]
    return legal[-1] if request["type"] == "play" else legal[0]


def reckless_strategy(request):
    """Make the highest bid, and so always be set."""
    return request["legal"][-1 if request["type"] == "bid" else 0]


def crashing_strategy(request):
    raise RuntimeError("the test's bot crashed")


def make_random_strategy(seed):
    rng = random.Random(seed)
    return lambda request: rng.choice(request["legal"])


def play_job_games(job, strategies):
    """Return the replays that a worker would make for the job."""
    match = Match.objects.get(pk=job.subject)
    bots = [(f"bot {index}", strategy) for index, strategy in enumerate(strategies)]
    boards = range(job.details["first"], job.details["last"] + 1)
    played = play_in_process(
        MatchSettings.create(match.rules, match.clock, match.seed, match.limits), bots, boards
    )
    return [game.replay for game in played]


def encode_result(games, logs=None):
    """Return the body that a worker would post for the games. `logs` has one log for each bot."""
    lines = [
        GameReport(
            msgspec.Raw(replay.encode(game)), [logs[b] if logs else "" for b in game.seating]
        )
        for game in games
    ]
    return b"".join(msgspec.json.encode(line) + b"\n" for line in lines)


def deliver_result(job, body, seconds=0.1):
    """Claim this job and deliver a result, which the site validates as usual."""
    worker = make_worker()
    Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING, worker=worker)
    assert leases.accept_result(job, JobResult(io.BytesIO(body), worker, seconds))


def play_match(match, winner=0, strategies=None, logs=None):
    """Play the match's queued boards so that `winner` wins. With `winner=None` it is a draw.

    `strategies` (one for each bot, as `matches.in_process` takes them) overrides `winner`.
    """
    sides = range(len(match.rules.sides))
    strategies = strategies or [
        sensible_strategy if winner in (side, None) else reckless_strategy for side in sides
    ]
    for job in lifecycle.get_jobs(match).order_by("pk"):
        deliver_result(job, encode_result(play_job_games(job, strategies), logs))
    match.refresh_from_db()
    return match


def pass_checks(checklist=PASSED_CHECKLIST):
    """Finish every queued check with this checklist, which by default is a pass."""
    for job in Job.objects.filter(kind=checks.CHECK_JOB).order_by("pk"):
        deliver_result(job, msgspec.json.encode(checklist))


@contextmanager
def open_wsgi_app():
    """Yield the site as a WSGI application that runs inside the test's transaction."""
    # Django's test client does the same, since each request would otherwise close the connection.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    try:
        yield WSGIHandler()
    finally:
        for signal in (signals.request_started, signals.request_finished):
            signal.connect(close_old_connections)


@contextmanager
def open_job_loop(sandbox="none", name="loop", **fields):
    """Yield a real worker's job loop, whose HTTP calls reach the site within this thread."""
    with open_wsgi_app() as app, open_sandbox(sandbox or "none") as box:
        site = SiteClient("http://localhost", workers.issue_token(name), httpx.WSGITransport(app))
        cache = BotCache(Path(tempfile.mkdtemp(dir=settings.DATA_DIR)))
        yield JobLoop(site, make_worker_info(name, sandbox=sandbox, **fields), box, cache)


def run_queued_jobs(**options):
    """Run every queued job as a worker does, and return how many there were."""
    with open_job_loop(**options) as job_loop:
        done = job_loop.run()
    assert list(Job.objects.exclude(error="").values_list("error", flat=True)) == []
    return done
