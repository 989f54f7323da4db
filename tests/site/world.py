"""Users, bots and played matches for the site's tests.

`play_match` and `pass_checks` answer jobs from inside this process, which is quick. `work_off` runs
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
from arena.jobs.kinds import Delivery
from arena.jobs.models import Job, WorkerToken
from matches import replay
from matches.clock import Clock
from matches.in_process import play_in_process
from matches.packages import Checklist, Failure, Step
from matches.terms import Terms
from matches.worker.cache import Cache
from matches.worker.client import Site
from matches.worker.shift import Shift
from matches.worker.wire import Played, Presence
from sandbox import open_sandbox
from spades import Rules
from tests.support import SHORTEST_BOT

PASSWORD = "thirteen tricks"
ONE_ROUND = Rules(max_rounds=1)
PASSED = Checklist(True, [Step("A whole game", True)], seconds_per_game=0.1)
FAILED = Checklist(False, [Step("Start", False)], Failure("crash", "It exited with status 1."))


def make_user(name="author", **fields):
    return User.objects.create_user(name, password=PASSWORD, **fields)


def make_bot(name, owner=None, **fields):
    """A bot with a live version that has no files: enough for everything but `work_off`."""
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
        **Check.fields_for(Rules.named(bot.rule_set), Clock()),
        admits=True,
        state=Check.State.PASSED,
        report=msgspec.to_builtins(PASSED),
        seconds_per_game=PASSED.seconds_per_game,
    )
    checks.choose_live_version(bot)
    return version


def upload(bot, owner, source=SHORTEST_BOT, filename="bot.py"):
    """A real upload to a bot, or to a new one of that name. `work_off` builds and checks it."""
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


def presence(name="tester", languages=("python",), sandbox="none", **facts):
    facts = {"machine": "x86_64", "guards": {}, "trouble": "", "slots": 1} | facts
    return Presence(name, dict.fromkeys(languages, "1.0"), sandbox=sandbox, **facts)


def make_worker(name="tester", **facts):
    token, _ = WorkerToken.objects.get_or_create(name="tests", digest="-")
    return workers.greet(token, presence(name, **facts))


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


def haphazard(seed):
    chance = random.Random(seed)
    return lambda request: chance.choice(request["legal"])


def games_of(job, strategies):
    """The replays that a worker would make for a job."""
    match = Match.objects.get(pk=job.subject)
    bots = [(f"bot {place}", strategy) for place, strategy in enumerate(strategies)]
    boards = range(job.details["first"], job.details["last"] + 1)
    played = play_in_process(Terms(match.rules, match.clock, match.seed), bots, boards)
    return [game.replay for game in played]


def result_of(games, logs=None):
    """The body that a worker would post for those games. `logs` is per bot."""
    lines = [
        Played(msgspec.Raw(replay.encode(game)), [logs[b] if logs else "" for b in game.seating])
        for game in games
    ]
    return b"".join(msgspec.json.encode(line) + b"\n" for line in lines)


def answer(job, body, seconds=0.1):
    """Claim this very job and deliver a result, which is examined as any other."""
    worker = make_worker()
    Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING, worker=worker)
    assert leases.deliver(job, Delivery(io.BytesIO(body), worker, seconds))


def play_match(match, winner=0, strategies=None, logs=None):
    """Play the boards that a match waits for. With `winner=None` it ends level.

    `strategies` (one for each bot, as `matches.in_process` takes them) overrides `winner`.
    """
    sides = range(len(match.rules.sides))
    strategies = strategies or [sensible if winner in (side, None) else reckless for side in sides]
    for job in lifecycle.jobs_of(match).order_by("pk"):
        answer(job, result_of(games_of(job, strategies), logs))
    match.refresh_from_db()
    return match


def pass_checks(checklist=PASSED):
    """Answer every queued check."""
    for job in Job.objects.filter(kind=checks.CHECK).order_by("pk"):
        answer(job, msgspec.json.encode(checklist))


@contextmanager
def worker_shift(sandbox="none", **facts):
    """A real worker's slot, whose HTTP calls reach the site without leaving this thread."""
    # As Django's test client does, or each request would close the test's transaction.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    try:
        site = Site(
            "http://localhost", workers.issue_token("shift"), httpx.WSGITransport(WSGIHandler())
        )
        with open_sandbox(sandbox or "none") as box:
            cache = Cache(Path(tempfile.mkdtemp(dir=settings.DATA_DIR)))
            yield Shift(site, presence("shift", sandbox=sandbox, **facts), box, cache)
    finally:
        for signal in (signals.request_started, signals.request_finished):
            signal.connect(close_old_connections)


def work_off(**options):
    """Really do every queued job, and say how many there were."""
    with worker_shift(**options) as shift:
        done = shift.work()
    assert list(Job.objects.exclude(error="").values_list("error", flat=True)) == []
    return done
