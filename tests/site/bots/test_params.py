"""A bot with parameters on an arena, with the real worker's code."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from arena.bots import versions
from arena.bots.copies import find_originals
from arena.bots.models import Bot, Version
from arena.jobs import workers
from arena.jobs.models import Job
from matches.clock import Clock
from matches.packages.house_copies import copy_house_bot
from matches.resource_limits import DEFAULT_LIMITS
from matches.tables.bots import TableBots
from matches.worker.bot_cache import BotCache
from matches.worker.job_loop import JobLoop
from matches.worker.job_runner import JobRunner
from matches.worker.protocol import FEATURES, PARAMS_FEATURE, PackagedBot, TableJobSpec
from matches.worker.site_client import SiteClient
from sandbox import open_sandbox
from tests.packages.archives import make_zip
from tests.sandbox_needs import need_bubblewrap
from tests.site import factories
from tests.site.tournaments.helpers import get_user
from tests.support import SHORTEST_BOT

# It crashes unless hello has its default.
STRICT_BOT = SHORTEST_BOT.replace(
    "    if ", "    assert message['type'] != 'hello' or message['params'] == {'depth': 3}\n    if "
)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("build", ["", 'build = ["sh", "-c", "true"]\n'], ids=["script", "built"])
def test_only_workers_that_send_the_defaults_get_the_bot(live_server, tmp_path, monkeypatch, build):
    need_bubblewrap()
    monkeypatch.setattr(versions, "Rules", SimpleNamespace(named=lambda _: factories.ONE_ROUND))
    files = {"bot.py": STRICT_BOT, "bot.toml": f"{build}[params]\ndepth = 3"}
    version = factories.upload("mine", get_user("ada"), make_zip(files), "bot.zip")
    cache = BotCache(tmp_path)

    def work(name, features):
        site = SiteClient(live_server.url, workers.issue_token(name))
        info = factories.make_worker_info(name, sandbox="bubblewrap", features=features)
        site.send_heartbeat(info)
        JobLoop(site, info, sandbox, cache).run()
        version.refresh_from_db()

    with open_sandbox("bubblewrap") as sandbox:
        work("old", [feature for feature in FEATURES if feature != PARAMS_FEATURE])
        assert version.state == Version.State.BUILDING
        work("new", list(FEATURES))
        assert (version.state, Job.objects.count()) == (Version.State.READY, 0)
        # The jobs of matches and tables have the needs of their versions.
        assert "feature:parameters" in version.needs.split()

        builds = SimpleNamespace(get_bot=lambda digest, _: cache.bots_dir / digest)
        bot, rules = PackagedBot("mine", version.package_digest), factories.ONE_ROUND.to_dict()
        spec = TableJobSpec([bot, None, None, None], None, rules, Clock(), DEFAULT_LIMITS, "", 1, 1)
        runner = JobRunner(sandbox, cache, builds, lambda: False)
        with closing(TableBots(spec, runner, lambda: None)) as table:
            table.start()
            assert table.is_seated(0)


def test_a_bot_gets_its_defaults_in_a_match_and_only_its_owner_sees_them(client, db, monkeypatch):
    monkeypatch.setattr(versions, "Rules", SimpleNamespace(named=lambda _: factories.ONE_ROUND))
    files = {"bot.py": STRICT_BOT, "bot.toml": "[params]\ndepth = 3"}
    ada = get_user("ada")
    factories.upload("mine", ada, make_zip(files), "bot.zip")
    factories.upload("plain", get_user("bob"))
    factories.run_queued_jobs(features=list(FEATURES))
    match = factories.make_match(*Bot.objects.order_by("name"))
    assert factories.run_queued_jobs(features=[]) == 0
    factories.run_queued_jobs(features=list(FEATURES))

    def read_params():
        game = client.get(f"/api/v1/matches/{match.pk}/games/1/0/replay/").json()
        assert game["result"]["faults"] == []
        return {seat["name"]: seat.get("params") for seat in game["seats"]}

    assert read_params() == {"mine": None, "plain": None}
    client.force_login(ada)
    assert read_params() == {"mine": {"depth": 3}, "plain": None}


def test_a_copy_of_counter_is_a_copy_until_a_default_changes(db):
    files = copy_house_bot("counter")
    manifests = {
        "same": files["bot.toml"],
        "wider": files["bot.toml"].replace(b"max = 2.0", b"max = 3.0"),
        "tuned": files["bot.toml"].replace(b"default = 0.5", b"default = 0.6"),
    }
    names = {
        factories.upload(
            name, get_user(name), make_zip(files | {"bot.toml": text}), "b.zip"
        ).pk: name
        for name, text in manifests.items()
    }
    versions.add_house_bots()
    originals = {names[pk]: original for pk, original in find_originals(names).items()}
    assert originals == {"same": "house:counter", "wider": "house:counter"}
    need_new_worker = Version.objects.filter(bot__house=True, needs__contains="feature")
    assert [version.bot.name for version in need_new_worker] == ["house:expert"]
