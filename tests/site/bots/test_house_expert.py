"""How an arena gets house:expert, with the real worker's code and no working package index."""

import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest
from django.db import transaction
from django.utils import timezone

from arena.bots import house_problems, versions
from arena.bots.models import Bot, Version
from arena.jobs import workers
from arena.jobs.models import Job
from arena.ladders.tasks import prepare_ladders
from matches.clock import Clock
from matches.house_bots import EXPERT_BOT
from matches.packages.dependencies import bundled_numpy
from matches.packages.dependencies.settings import PackageSettings
from matches.packages.languages import LANGUAGES
from matches.worker.bot_cache import BotCache
from matches.worker.job_loop import JobLoop
from matches.worker.protocol import BATCH_FEATURE, FEATURES
from matches.worker.site_client import SiteClient
from sandbox import open_sandbox
from tests.packages.dependencies.index import Index
from tests.sandbox_needs import need_bubblewrap
from tests.site import factories

pytestmark = pytest.mark.django_db(transaction=True)

STEP_ASIDE = """
import os, sys
sys.path.remove(os.path.dirname(__path__[0]))
del sys.modules["numpy"]
import numpy
"""


@pytest.fixture
def index(tmp_path, settings, monkeypatch):
    """A package index that is down, in an arena that has only the expert and quick checks."""
    monkeypatch.setattr(versions.packages, "HOUSE_BOTS", ["expert"])
    monkeypatch.setattr(versions, "Rules", SimpleNamespace(named=lambda _: factories.ONE_ROUND))
    monkeypatch.setattr(versions, "Clock", lambda: Clock(move_ms=5))
    monkeypatch.setattr("matches.worker.python_packages.PAUSE_FACTOR", 0)
    with Index(tmp_path / "wheels") as index:
        index.outage, settings.SPAR_PYTHON_INDEX = 503, index.url
        yield index


@pytest.fixture
def work(live_server, tmp_path):
    """A function that has a worker run all jobs, also delayed ones. It returns their number."""

    def work(sandbox="", features=FEATURES):
        name = sandbox or "unconfined"
        site = SiteClient(live_server.url, workers.issue_token(name))
        info = factories.make_worker_info(name, sandbox=sandbox, features=list(features))
        Job.objects.update(not_before=timezone.now())
        opened = stack.enter_context(open_sandbox(sandbox or "none"))
        count = JobLoop(site, info, opened, BotCache(tmp_path / name)).run()
        assert not Job.objects.filter(failures__gt=0).values_list("error")
        return count

    with ExitStack() as stack:
        yield work


def assert_plays(work, sandbox=""):
    expert = Bot.objects.get(name=EXPERT_BOT)
    match = factories.make_match(expert, expert)
    assert work(sandbox) == 1
    assert [any(game.summary.faults) for game in match.games.all()] == [False, False]


def test_it_is_built_last_and_the_operator_can_go_without_it(settings):
    with transaction.atomic():
        settings.SPAR_INSTALL_EXPERT = False
        versions.add_house_bots()
        assert not Bot.objects.filter(name=EXPERT_BOT).exists()
        transaction.set_rollback(True)
    settings.SPAR_INSTALL_EXPERT = True
    versions.add_house_bots()
    (delayed,) = Job.objects.filter(not_before__gt=timezone.now())
    assert delayed == Job.objects.latest("sort_key")
    assert delayed.subject == Version.objects.get(bot__name=EXPERT_BOT).pk
    assert house_problems.find_problems() == []


@pytest.mark.slow
def test_it_plays_offline_with_packages_off_in_a_sandbox_and_without(
    index, work, settings, monkeypatch, tmp_path
):
    need_bubblewrap()
    settings.SPAR_PYTHON_PACKAGE_SETTINGS = PackageSettings(allowed=())
    versions.add_house_bots()
    assert work(features=set(FEATURES) - {BATCH_FEATURE}) == 0
    assert work() == 2
    assert Bot.objects.get().live_version.pins == [f"numpy=={np.__version__}"]
    assert_plays(work, "bubblewrap")

    # An upgrade brings another NumPy, and under Compose also an empty cache.
    monkeypatch.setattr(bundled_numpy, "find_pin", lambda _: "numpy==2.99.0")
    shutil.rmtree(tmp_path / "unconfined" / "python")
    assert_plays(work)
    assert index.requests == [] and house_problems.find_problems() == []


@pytest.mark.slow
def test_if_spars_numpy_does_not_fit_the_operator_is_told_and_it_joins_later(
    index, work, settings, monkeypatch, client, tmp_path
):
    def get_status():
        assert EXPERT_BOT not in client.get("/status/").text
        client.force_login(operator)
        page = client.get("/status/").text
        client.logout()
        return page

    operator = factories.make_user(is_staff=True)
    monkeypatch.setattr(bundled_numpy, "find_pin", lambda _: None)
    settings.SPAR_PYTHON_PACKAGE_SETTINGS = PackageSettings(allowed=())
    versions.add_house_bots()
    prepare_ladders()
    with monkeypatch.context() as patch:
        # This stands for a system without NumPy. The dot keeps /tmp from being rewritten.
        (tmp_path / "numpy.py").write_text("raise ImportError")
        path = f"/engine:/.{tmp_path}"
        patch.setitem(LANGUAGES["python"].environment, "PYTHONPATH", path)
        assert work() == 2
    assert "Allow numpy in SPAR_PYTHON_PACKAGES" in get_status()
    assert "Not ready" in client.get(f"/bots/{EXPERT_BOT}/").text

    settings.SPAR_PYTHON_PACKAGE_SETTINGS = PackageSettings()
    versions.add_house_bots()
    assert work() == 1
    assert "the package index does not answer" in get_status()

    # This small wheel steps aside for the real NumPy, which an unconfined bot also sees.
    index.outage = None
    index.add("numpy", "2.1", files={"numpy/__init__.py": STEP_ASIDE})
    assert work() == 2
    assert Bot.objects.get().live_version.pins == ["numpy==2.1"]
    assert EXPERT_BOT not in get_status()
