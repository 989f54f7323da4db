"""Users, bots and played matches for the site's tests.

`play_match` and `pass_checks` answer jobs from inside this process, which is quick. `run_queued_jobs` runs
the real worker's code, with real bot processes, against the real job API.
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
PASSED = Checklist(True, [CheckStep("A whole game", True)], seconds_per_game=0.1)
FAILED = Checklist(
    False, [CheckStep("Start", False)], CheckFailure("crash", "It exited with status 1.")
)


def make_user(name="author", **fields):
    return User.objects.create_user(name, password=PASSWORD, **fields)


def make_bot(name, owner=None, **fields):
    """A bot with a live version that has no files: enough for everything but `run_queued_jobs`."""
    bot = Bot.objects.create(name=name, house=name.startswith("house:"), **fields)
    bot.owners.set([owner] if owner else [])
    make_version(bot)
    return bot


def make_version(bot, digest=None):
    """The bot's next version, live at once."""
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
        admits=True,
        state=Check.State.PASSED,
        report=msgspec.to_builtins(PASSED),
        seconds_per_game=PASSED.seconds_per_game,
    )
    checks.update_live_version(bot)
    return version


def upload(bot, owner, source=SHORTEST_BOT, filename="bot.py"):
    """A real upload to a bot, or to a new one of that name. `run_queued_jobs` builds and checks it."""
    bot = Bot(name=bot) if isinstance(bot, str) else bot
    content = source.encode() if isinstance(source, str) else source
    return versions.add_version(bot, ContentFile(content, name=filename), owner)[0]


def make_match(*bots, rules=ONE_ROUND, boards=1, kind=Match.Kind.LADDER, **options):
    """A queued match between bots' live versions, by default at a public venue of its own."""
    if "venue" not in options:
        options["venue"] = Venue.objects.create(name="Friendly", url="/")
    options.setdefault("account_user_id", None)
    live = [bot.live_version for bot in bots]
    return lifecycle.create_match(kind, live, rules, Clock(), boards, **options)


def make_worker_info(name="tester", languages=("python",), sandbox="none", **facts):
    facts = {"machine": "x86_64", "guards": {}, "trouble": "", "slots": 1} | facts
    return WorkerInfo(name, dict.fromkeys(languages, "1.0"), sandbox=sandbox, **facts)


def make_worker(name="tester", **facts):
    token, _ = WorkerToken.objects.get_or_create(name="tests", digest="-")
    return workers.register_worker(token, make_worker_info(name, **facts))


def sensible(request):
    """Bids low and plays high: no match for a real bot, but it beats `reckless` every time."""
    legal = request["legal"]
    if request["type"] == "bid":
        return 3 if 3 in legal else legal[0]
    return legal[-1] if request["type"] == "play" else legal[0]


def reckless(request):
    """Bids everything, and is always set."""
    return request["legal"][-1 if request["type"] == "bid" else 0]


def crashing(request):
    raise RuntimeError("the test's bot crashed")


def make_random_strategy(seed):
    chance = random.Random(seed)
    return lambda request: chance.choice(request["legal"])


def play_job_games(job, strategies):
    """The replays that a worker would make for a job."""
    match = Match.objects.get(pk=job.subject)
    bots = [(f"bot {place}", strategy) for place, strategy in enumerate(strategies)]
    boards = range(job.details["first"], job.details["last"] + 1)
    played = play_in_process(MatchSettings(match.rules, match.clock, match.seed), bots, boards)
    return [game.replay for game in played]


def encode_result(games, logs=None):
    """The body that a worker would post for those games. `logs` is per bot."""
    lines = [
        GameReport(
            msgspec.Raw(replay.encode(game)), [logs[b] if logs else "" for b in game.seating]
        )
        for game in games
    ]
    return b"".join(msgspec.json.encode(line) + b"\n" for line in lines)


def deliver_result(job, body, seconds=0.1):
    """Claim this very job and deliver a result, which is examined as any other."""
    worker = make_worker()
    Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING, worker=worker)
    assert leases.accept_result(job, JobResult(io.BytesIO(body), worker, seconds))


def play_match(match, winner=0, strategies=None, logs=None):
    """Play the boards that a match waits for. With `winner=None` it ends level.

    `strategies` (one for each bot, as `matches.in_process` takes them) overrides `winner`.
    """
    sides = range(len(match.rules.sides))
    strategies = strategies or [sensible if winner in (side, None) else reckless for side in sides]
    for job in lifecycle.get_jobs(match).order_by("pk"):
        deliver_result(job, encode_result(play_job_games(job, strategies), logs))
    match.refresh_from_db()
    return match


def pass_checks(checklist=PASSED):
    """Answer every queued check."""
    for job in Job.objects.filter(kind=checks.CHECK_JOB).order_by("pk"):
        deliver_result(job, msgspec.json.encode(checklist))


@contextmanager
def open_job_loop(sandbox="none", **facts):
    """A real worker's slot, whose HTTP calls reach the site without leaving this thread."""
    # As Django's test client does, or each request would close the test's transaction.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    try:
        site = SiteClient(
            "http://localhost", workers.issue_token("shift"), httpx.WSGITransport(WSGIHandler())
        )
        with open_sandbox(sandbox or "none") as box:
            cache = BotCache(Path(tempfile.mkdtemp(dir=settings.DATA_DIR)))
            yield JobLoop(site, make_worker_info("shift", sandbox=sandbox, **facts), box, cache)
    finally:
        for signal in (signals.request_started, signals.request_finished):
            signal.connect(close_old_connections)


def run_queued_jobs(**options):
    """Really do every queued job, and say how many there were."""
    with open_job_loop(**options) as shift:
        done = shift.run()
    assert list(Job.objects.exclude(error="").values_list("error", flat=True)) == []
    return done
