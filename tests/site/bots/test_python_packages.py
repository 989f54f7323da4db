"""Bots with requirements, with the real worker's code, real uv and a site that listens."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from django.utils import timezone

from arena.bots import queue_status, versions
from arena.bots.models import Bot, Version
from arena.jobs import workers
from arena.jobs.models import Job
from matches.packages.dependencies.settings import PackageSettings
from matches.worker.bot_cache import BotCache
from matches.worker.job_loop import JobLoop
from matches.worker.protocol import FEATURES
from matches.worker.site_client import SiteClient
from sandbox import open_sandbox
from tests.packages.archives import make_zip
from tests.packages.dependencies.index import Index
from tests.sandbox_needs import need_bubblewrap
from tests.site import factories
from tests.support import SHORTEST_BOT

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.slow]


@pytest.fixture
def index(tmp_path, settings, monkeypatch):
    monkeypatch.setattr(versions, "Rules", SimpleNamespace(named=lambda _: factories.ONE_ROUND))
    monkeypatch.setattr("matches.worker.python_packages.PAUSE_FACTOR", 0)
    with Index(tmp_path / "wheels") as index:
        index.add("base")
        index.add("model", requires=["base"])
        settings.SPAR_PYTHON_INDEX = index.url
        settings.SPAR_PYTHON_PACKAGE_SETTINGS = PackageSettings(("model",))
        yield index


@pytest.fixture
def connect(live_server, tmp_path):
    """A function that starts a worker with its own cache, and returns its job loop."""
    need_bubblewrap()

    def connect(name="new", sandbox="bubblewrap", features=FEATURES):
        site = SiteClient(live_server.url, workers.issue_token(name))
        info = factories.make_worker_info(name, sandbox=sandbox, features=list(features))
        site.send_heartbeat(info)
        return JobLoop(
            site, info, stack.enter_context(open_sandbox(sandbox)), BotCache(tmp_path / name)
        )

    with ExitStack() as stack:
        yield connect


@pytest.fixture
def upload(index):
    author = factories.make_user()

    def upload(
        requirements="model", code="import model, base\nassert base.VERSION == '1.0'", name="mine"
    ):
        files = {"bot.py": f"{code}\n{SHORTEST_BOT}", "requirements.txt": requirements}
        bot = Bot.objects.filter(name=name).first() or name
        return factories.upload(bot, author, make_zip(files), "bot.zip")

    return upload


def get_report(version):
    return version.checks.get(is_initial=True).report


def finish(loop, version):
    loop.run()
    assert not Job.objects.filter(failures__gt=0).values_list("error")
    return Version.objects.get(pk=version.pk)


def test_a_second_version_needs_no_request_to_the_index(connect, upload, index):
    loop = connect()
    first = finish(loop, upload("model\njupyter"))
    assert (first.state, first.pins) == ("ready", ["base==1.0", "model==1.0"])
    [step] = [step for step in get_report(first)["steps"] if step["name"] == "packages"]
    assert "base==1.0, model==1.0" in step["detail"] and "'jupyter'" in step["detail"]
    index.requests.clear()
    second = finish(loop, upload("model\njupyter", "import model"))
    assert (second.number, second.state, index.requests) == (2, "ready", [])


def test_other_workers_install_the_pins_and_those_of_release_0_1_get_no_job(connect, upload, index):
    old, builder = connect("old", features=()), connect()
    version = upload()
    assert old.run() == 0
    bot = finish(builder, version).bot
    index.add("base", "2.0")
    # This one has another Python, since it has no sandbox.
    for loop in (connect("same"), connect("other", "none")):
        match = factories.make_match(bot, bot)
        assert old.run() == 0
        finish(loop, version)
        match.refresh_from_db()
        assert match.state == "finished"
        assert [game.summary.faults for game in match.games.all()] == [[], []]
    assert "base-2.0-py3-none-any.whl" not in index.downloads


def test_an_arena_with_only_old_workers_still_takes_the_upload(connect, upload):
    connect("old", features=())
    assert upload().needs == Job.objects.get().needs == "python"


@pytest.mark.parametrize("outage", [503, "cut"])
def test_an_outage_delays_only_the_jobs_that_need_the_index(connect, upload, index, outage):
    loop = connect()
    index.outage = outage
    waiting, plain = upload(), upload("", "", name="plain")
    assert finish(loop, plain).state == "ready"
    waiting.refresh_from_db()
    assert waiting.state == "building"
    assert "not the bot's fault" in queue_status.get_version_queue_status(waiting).blocked_reason
    index.outage = None
    Job.objects.update(not_before=timezone.now())
    assert finish(loop, waiting).state == "ready"


def test_a_refused_package_is_named_and_the_same_upload_passes_once_it_is_allowed(
    connect, upload, index, settings
):
    index.add("extra")
    loop = connect()
    version = finish(loop, upload("extra", "import extra"))
    assert version.state == "failed"
    assert "extra is not on the list of allowed packages" in get_report(version)["failure"]["mend"]
    settings.SPAR_PYTHON_PACKAGE_SETTINGS = PackageSettings(None)
    again = finish(loop, upload("extra", "import extra"))
    assert (again.pk, again.state) == (version.pk, "ready")
    assert len(list((settings.MEDIA_ROOT / "packages").iterdir())) == 1
