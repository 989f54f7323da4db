"""Workers that differ, with the real worker's code and real builds and bot processes.

All workers here run on this machine. The test's bots read a file that names the worker which is
running, and use it as a real bot's compiler and loader would use the system.
"""

import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from arena.accounts import deletion
from arena.bots import environments, versions
from arena.bots.models import Bot, EnvironmentFailure, Version
from arena.games.job_handlers import PlayJobHandler
from arena.jobs import job_needs, workers
from arena.jobs.models import Job, Worker
from arena.ladders.services.worker_capacity import get_worker_groups
from matches import packages
from matches.worker import local_builds
from spades import Rules
from tests.packages.archives import make_zip
from tests.sandbox_needs import need_language
from tests.site import factories
from tests.support import SHORTEST_BOT

pytestmark = pytest.mark.django_db


class Fleet:
    """Workers with their own caches. Each has its own system, named after it unless given."""

    def __init__(self, folder, stack):
        self.current, self.build_log = folder / "current", folder / "builds"
        self.build_log.touch()
        self.author = factories.make_user()
        self._stack, self._loops = stack, {}

    @property
    def builds(self):
        return self.build_log.read_text().split()

    def connect(self, name, **fields):
        if name not in self._loops:
            loop = factories.open_job_loop(name=name, **{"system": name} | fields)
            self._loops[name] = self._stack.enter_context(loop)
        # Django's test client undoes this preparation with each request that it makes.
        self._stack.enter_context(factories.open_wsgi_app())
        loop = self._loops[name]
        loop.site.send_heartbeat(loop.info)
        return loop

    def work(self, name, **fields):
        """Let a worker run all that it can, and return how many jobs it claimed."""
        self.current.write_text(name)
        claimed = self.connect(name, **fields).run()
        assert not Job.objects.filter(failures__gt=0).values_list("error")
        return claimed

    def upload(self, name="mine", fails_on="nowhere", is_portable=False):
        """Upload a bot whose build starts only where it was made, unless it is portable."""
        script = f"""here=$(cat {self.current})
            echo $here >> {self.build_log}
            [ $here != {fails_on} ] || {{ echo "too old for {name}"; exit 1; }}
            echo $here > target"""
        guard = f"assert open('target').read().strip() == open('{self.current}').read()\n"
        files = {
            "bot.toml": "build = 'sh build.sh'",
            "build.sh": script,
            "bot.py": ("" if is_portable else guard) + SHORTEST_BOT,
        }
        return factories.upload(name, self.author, make_zip(files), "bot.zip")

    def add_live_bot(self, worker, fields=None, **options):
        version = self.upload(**options)
        assert self.work(worker, **fields or {}) == 2
        version = Version.objects.get(pk=version.pk)
        assert version.state == "ready"
        return version.bot


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    # The checks play one round, which is all that these tests need.
    monkeypatch.setattr(versions, "Rules", SimpleNamespace(named=lambda _: factories.ONE_ROUND))
    with ExitStack() as stack:
        yield Fleet(tmp_path, stack)


def assert_played_without_faults(match):
    assert [(p.stats.games, p.faults) for p in match.participants.all()] == [(2, 0), (2, 0)]


def test_a_bot_is_built_once_on_each_kind_of_machine(fleet):
    bot = fleet.add_live_bot("x86", {"toolchains": {"python": "3.13"}})
    for worker in ("x86", "arm", "arm"):
        match = factories.make_match(bot, bot)
        assert fleet.work(worker, machine="aarch64") == 1
        assert_played_without_faults(match)
    assert fleet.builds == ["x86", "arm"]


def test_builds_for_different_processors_meet(fleet):
    first = fleet.add_live_bot("x86")
    second = fleet.add_live_bot("arm", {"machine": "aarch64"}, name="other")
    match = factories.make_match(first, second)
    assert fleet.work("x86") == 1
    assert_played_without_faults(match)


@pytest.mark.slow
@pytest.mark.parametrize(("cpu_features", "builds"), [("1", ["a"]), ("2", ["a", "b"])])
def test_a_like_machine_builds_again_only_if_its_instruction_sets_may_matter(
    fleet, cpu_features, builds
):
    bot = fleet.add_live_bot("a", {"cpu_features": "1"}, is_portable=True)
    factories.make_match(bot, bot)
    assert fleet.work("b", system="a", cpu_features=cpu_features) == 1
    assert fleet.builds == builds


@pytest.mark.slow
def test_a_like_machine_runs_a_build_with_the_usual_options_whatever_its_instruction_sets(fleet):
    need_language("c", sandbox="none")
    factories.upload("mine", fleet.author, packages.starter_zip("c"), "bot.zip")
    fleet.work("a", languages=["c"], cpu_features="1")
    bot = Version.objects.get().bot
    match = factories.make_match(bot, bot)
    fleet.work("b", languages=["c"], system="a", cpu_features="2")
    assert_played_without_faults(match)
    cached = [path.name for path in fleet.connect("b").cache.bots_dir.iterdir()]
    assert cached == [bot.live_version.package_digest]


def test_a_bot_that_does_not_build_on_a_worker_waits_for_another_and_the_pages_say_why(
    fleet, client
):
    bot = fleet.add_live_bot("new", fails_on="old")
    Worker.objects.update(has_quit=True)
    matches = [factories.make_match(bot, bot) for _ in range(2)]
    assert fleet.work("old") == 2
    bot.live_version.refresh_from_db()
    factories.make_match(bot, bot)
    assert (fleet.work("old"), fleet.builds) == (0, ["new", "old"])
    [group] = get_worker_groups()
    assert not group.can_run(Version.objects.get().needs, house_only=False)

    version_page = f"{bot.get_absolute_url()}versions/1/"
    assert "can build and start mine v1" in client.get(matches[0].get_absolute_url()).text
    assert "can build and start their bots" in client.get("/status/").text
    assert "too old for mine" not in client.get(version_page).text
    client.force_login(fleet.author)
    assert "too old for mine" in client.get(version_page).text

    assert fleet.work("new") == 3
    assert_played_without_faults(matches[0])
    deletion.delete_account(fleet.author)
    assert not EnvironmentFailure.objects.exists()


def test_a_worker_tries_a_bot_again_later(fleet, monkeypatch):
    bot = fleet.add_live_bot("new", fails_on="broken")
    match = factories.make_match(bot, bot)
    loop = fleet.connect("broken")
    fleet.work("broken")
    fleet.current.write_text("repaired")
    assert loop.run() == 0
    later = SimpleNamespace(time=lambda: time.time() + 15 * 60, monotonic=time.monotonic)
    for module in (job_needs, local_builds):
        monkeypatch.setattr(module, "time", later)
    assert loop.run() == 1
    assert_played_without_faults(match)


@pytest.mark.parametrize("has_source", [True, False])
def test_a_stored_build_that_starts_is_used_if_no_new_one_can_be_made(fleet, has_source):
    bot = fleet.add_live_bot("before", fails_on="upgraded", is_portable=True)
    if not has_source:
        Version.objects.update(source="")
    match = factories.make_match(bot, bot)
    assert fleet.work("upgraded") == 1
    assert_played_without_faults(match)


def test_a_build_by_the_release_is_made_again_only_where_it_does_not_start(fleet):
    bot = fleet.add_live_bot("same")
    Version.objects.update(environment="", needs="built:x86_64 python")
    for worker in ("same", "other"):
        match = factories.make_match(bot, bot)
        assert fleet.work(worker) == 1
        assert_played_without_faults(match)
    assert fleet.builds == ["same", "other"]


def test_a_script_does_not_play_where_its_interpreter_cannot_start_it(fleet):
    source = f"assert open('{fleet.current}').read() != 'old', 'new syntax'\n{SHORTEST_BOT}"
    factories.upload("mine", fleet.author, source)
    fleet.work("new")
    bot = Version.objects.get().bot
    match = factories.make_match(bot, bot)
    assert fleet.work("old") == 1
    assert "new syntax" in EnvironmentFailure.objects.get().log
    assert fleet.work("newer") == 1
    assert_played_without_faults(match)


def test_a_script_is_checked_in_each_environment_until_it_starts(fleet):
    fleet.connect("new")
    source = f"assert open('{fleet.current}').read() != 'old', 'new syntax'\n{SHORTEST_BOT}"
    version = factories.upload("mine", fleet.author, source)
    assert (fleet.work("old"), fleet.work("new")) == (2, 1)
    version.refresh_from_db()
    assert (version.state, version.environment) == ("ready", "1.0 on new")


def test_a_script_that_starts_nowhere_fails_its_check(fleet):
    fleet.connect("new")
    version = factories.upload("mine", fleet.author, "raise SystemExit('broken')")
    assert (fleet.work("old"), fleet.work("new")) == (2, 1)
    version.refresh_from_db()
    assert version.state == "failed"
    assert "broken" in version.checks.get().report["failure"]["stderr"]


def test_a_new_build_that_does_not_start_does_not_play(fleet):
    guard = f"assert open('{fleet.current}').read() == 'x86', 'wrong ELF class'\n"
    files = {"bot.toml": "build = 'sh -c true'", "bot.py": guard + SHORTEST_BOT}
    factories.upload("mine", fleet.author, make_zip(files), "bot.zip")
    fleet.work("x86")
    bot = Version.objects.get().bot
    match = factories.make_match(bot, bot)
    assert fleet.work("arm") == 1
    assert "wrong ELF class" in EnvironmentFailure.objects.get().log
    assert fleet.work("x86") == 1
    assert_played_without_faults(match)


def test_a_failure_with_other_instruction_sets_does_not_exclude_the_builder(fleet):
    bot = fleet.add_live_bot("a", {"cpu_features": "1"}, fails_on="b")
    match = factories.make_match(bot, bot)
    assert (fleet.work("b", system="a", cpu_features="2"), fleet.work("a")) == (1, 1)
    assert_played_without_faults(match)


def test_a_version_is_tried_under_rules_that_it_passed_whatever_its_bot_now_plays(fleet):
    fleet.add_live_bot("new")
    Bot.objects.update(rule_set="solo")
    origin = environments.get_origin(Version.objects.get())
    assert Rules.from_dict(origin.rules) == factories.ONE_ROUND


def test_a_deleted_source_does_not_hide_the_same_source_of_another_bot(fleet):
    kept, deleted = fleet.add_live_bot("x86"), fleet.add_live_bot("x86", name="twin")
    kept.versions.update(digest=deleted.live_version.digest)
    deleted.versions.update(source="")
    factories.make_match(kept, deleted)
    files = PlayJobHandler().get_files(Job.objects.get(kind="play"))
    assert files[deleted.live_version.digest] == kept.live_version.source


def test_an_upload_that_fails_on_one_worker_is_built_on_another(fleet):
    fleet.connect("new")
    version = fleet.upload(fails_on="old")
    assert (fleet.work("old"), fleet.work("new")) == (1, 2)
    version.refresh_from_db()
    assert (version.state, fleet.author.notices.count()) == ("ready", 0)


def test_an_upload_fails_when_each_environment_has_tried_it(fleet):
    fleet.connect("new")
    fleet.connect("twin", system="old")
    version = fleet.upload(fails_on="$here")
    assert [fleet.work(name) for name in ("old", "twin", "new")] == [1, 0, 1]
    version.refresh_from_db()
    assert version.state == "failed"
    assert "With 1.0 on old:" in version.build_log
    assert version.build_log.count("too old for mine") == 2


def test_a_worker_of_the_release_gets_only_builds_from_its_own_toolchain(fleet, client):
    bot = fleet.add_live_bot("new", {"toolchains": {"python": "javac 25.0"}})
    factories.make_match(bot, bot)
    headers = {"Authorization": f"Bearer {workers.issue_token('release')}"}

    def claim(toolchain):
        info = {"name": "release", "toolchains": {"python": toolchain}, "machine": "x86_64"}
        info |= {"sandbox": "bubblewrap", "guards": {}, "trouble": "", "slots": 1}
        url = "/api/v1/worker/claim/"
        return client.post(url, {"worker": info}, "application/json", headers=headers)

    assert claim("javac 17.0").status_code == 204
    order = claim("javac 25.0").json()["order"]
    assert order["entrants"][0]["package"] == bot.live_version.package_digest


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_processors_of_the_releases_builds_and_jobs_are_migrated():
    bots = [factories.make_bot(name) for name in ("gopher", "snake")]
    bots[0].versions.update(language="go", needs="built:aarch64 built:go_1.22 go")
    bots[0].live_version.refresh_from_db()
    factories.make_match(*bots)
    factories.make_worker(machine="aarch64")
    try:
        state = MigrationExecutor(connection).migrate([("bots", "0004_build_environments")])
        assert state.apps.get_model("jobs", "Job").objects.get().needs == "aarch64 go python"
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    assert Job.objects.get().needs == "built:aarch64 go python"
    assert [bot.versions.get().needs for bot in bots] == ["built:aarch64 go", "python"]
