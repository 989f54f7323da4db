"""The limits of ladders and tournaments: setting them, and what checks and matches do with them."""

import msgspec
import pytest

from arena.bots.limits import get_reference_check
from arena.bots.models import Check, Version
from arena.challenges.models import Challenge
from arena.challenges.tasks import advance_challenges
from arena.games import lifecycle
from arena.jobs import queue
from arena.jobs.handlers import HANDLERS, InvalidResult
from arena.jobs.models import Job
from arena.ladders.models import Ladder
from arena.ladders.services import seasons
from arena.ladders.tasks import advance_ladders
from arena.tournaments.services import entries
from matches.clock import Clock
from matches.packages import CheckFailure, Checklist
from matches.resource_limits import DEFAULT_LIMITS, MIB, ResourceLimits
from matches.worker.protocol import FEATURES
from tests.sandbox_needs import need_bubblewrap
from tests.site import factories
from tests.site.ladders.ladder_helpers import open_ladder, update_ladders
from tests.site.tournaments.helpers import advance_and_reload, open_tournament
from tests.support import SHORTEST_BOT

pytestmark = pytest.mark.django_db

HIGH = ResourceLimits(memory_mb=1024, start_seconds=30, upload_mb=128)
BUILD_RESULT = b'{"ok": true, "log": "", "compiled": false}\npackage'


def make_ladder(limits=HIGH, name="Models"):
    operator = factories.make_user(f"{name}-operator", is_staff=True)
    return seasons.create_ladder(operator, name, "", factories.ONE_ROUND, Clock(), limits)


def make_failure(kind):
    return Checklist(False, [], CheckFailure(kind, "It failed."))


def upload_and_build(bot, owner, source=SHORTEST_BOT):
    """Upload a version, and deliver a build for it. Its checks are left in the queue."""
    version = factories.upload(bot, owner, source)
    factories.deliver_result(Job.objects.get(kind="build"), BUILD_RESULT)
    return version


def finish_checks(kind="memory"):
    """Fail the queued checks that have the default limits, and pass the others."""
    while job := Job.objects.filter(kind="check").order_by("pk").first():
        is_low = HANDLERS["check"].build_spec(job).limits.is_default
        checklist = make_failure(kind) if is_low else factories.PASSED_CHECKLIST
        factories.deliver_result(job, msgspec.json.encode(checklist))


def enter_ladder(client, ladder, bot="big"):
    url = f"/api/v1/ladders/{ladder.slug}/entries/"
    return client.post(url, {"bot": bot}, content_type="application/json")


@pytest.fixture
def operator(client):
    client.force_login(user := factories.make_user("root", is_staff=True))
    return user


@pytest.mark.parametrize("kind", ["ladders", "tournaments"])
def test_the_api_sets_limits_within_the_operators_caps(client, operator, settings, kind):
    def create(limits):
        body = {"name": "Models", "format": "swiss", "limits": limits}
        return client.post(f"/api/v1/{kind}/", body, content_type="application/json")

    settings.SPAR_MAX_MEMORY_MB = 1024
    message = "On this arena, the limit on memory must be from 64 to 1,024 MiB."
    assert create({"memory_mb": 1025}).json() == {"limits": [message]}
    for bad in [{"memory": 600}, {"upload_mb": 0}, {"start_seconds": 1.5}, {"upload_mb": True}, 7]:
        assert create(bad).status_code == 400
    created = create({"memory_mb": 1024}).json()
    assert created["limits"] == {"memory_mb": 1024, "start_seconds": 10, "upload_mb": 64}
    section = "about/" if kind == "tournaments" else ""
    page = client.get(f"/{kind}/{created['slug']}/{section}").text
    assert "1,024 MiB of memory, 10 s to start" in page
    assert "--memory-mb 1024<" in page


def test_the_form_sets_limits_and_gives_an_empty_one_its_default(client, operator):
    form = {"name": "Models", "rules": "classic", "clock_move_ms": 50, "clock_bank_ms": 5000}
    refused = client.post("/ladders/new/", form | {"limits_start_seconds": 61})
    assert "the limit on start-up time must be from 1 to 60 s" in refused.text
    client.post("/ladders/new/", form | {"limits_start_seconds": 60, "limits_memory_mb": ""})
    assert Ladder.objects.get().limits == ResourceLimits(start_seconds=60)


def test_a_worker_that_would_ignore_the_limits_gets_none_of_their_jobs():
    bots = [factories.make_bot(name) for name in "ab"]
    factories.make_match(*bots, limits=ResourceLimits(upload_mb=100))
    special = factories.make_match(*bots, limits=ResourceLimits(memory_mb=256))
    old = factories.make_worker("old")
    runnable = [old.can_run(job.needs, False, job.kind) for job in Job.objects.order_by("pk")]
    assert runnable == [True, False]
    assert "need a newer release" in queue.get_blocked_reason(lifecycle.get_jobs(special))
    factories.make_worker("new", features=list(FEATURES))
    assert queue.get_blocked_reason(lifecycle.get_jobs(special)) == ""


def test_a_ladder_plans_no_match_that_no_worker_can_play():
    factories.make_bot("house:rulebook"), factories.make_bot("house:random")
    ladder = make_ladder()
    factories.make_worker("old")
    advance_ladders()
    assert {job.needs for job in Job.objects.all()} == {"feature:limits python"}
    update_ladders()
    advance_ladders()
    assert not ladder.venue.matches.exists()
    factories.make_worker("new", features=list(FEATURES))
    advance_ladders()
    assert {match.limits for match in ladder.venue.matches.all()} == {HIGH}


@pytest.mark.parametrize("wrong", [{"memory_mb": 512}, {"start_seconds": 10}])
def test_games_played_under_other_limits_are_refused(wrong):
    match = factories.make_match(*[factories.make_bot(name) for name in "ab"], limits=HIGH)
    job = lifecycle.get_jobs(match).get()
    type(match).objects.update(**wrong)
    games = factories.play_job_games(job, [factories.sensible_strategy] * 2)
    type(match).objects.update(**HIGH.to_dict())
    with pytest.raises(InvalidResult, match="not played under the match's limits"):
        factories.deliver_result(job, factories.encode_result(games))


@pytest.mark.parametrize("kind", ["memory", "no_start"])
def test_a_version_that_failed_the_defaults_can_enter_a_ladder_that_allows_more(client, ada, kind):
    classic, models = open_ladder(house=()), make_ladder()
    first = upload_and_build("big", ada)
    finish_checks(kind)
    assert enter_ladder(client, classic).status_code == 400
    assert "<option>big</option>" in client.get("/ladders/models/").text
    assert enter_ladder(client, models).status_code == 201
    assert client.get("/ladders/models/bots/big/").status_code == 200
    finish_checks(kind)
    update_ladders()
    assert models.entries.get().version == first
    assert get_reference_check(first).limits == HIGH

    # Later versions need no further step.
    second = upload_and_build(first.bot, ada, SHORTEST_BOT + "# 2")
    finish_checks(kind)
    update_ladders()
    assert models.entries.get().version == second
    assert ada.notices.filter(text__contains="v2 failed its check.").count() == 0


def test_a_failure_that_no_limit_explains_is_final(client, ada):
    models = make_ladder()
    version = upload_and_build("big", ada)
    models.entries.create(bot=version.bot)
    finish_checks("illegal_action")
    assert (Version.objects.get().state, Check.objects.count()) == ("failed", 1)


def test_a_version_that_fails_under_the_higher_limits_too_is_not_checked_for_ever(ada):
    version = upload_and_build("big", ada)
    for limits in (ResourceLimits(memory_mb=1024), ResourceLimits(start_seconds=30)):
        make_ladder(limits, name=f"L{limits.memory_mb}").entries.create(bot=version.bot)
    for _ in range(2):
        factories.pass_checks(make_failure("no_start"))
    assert (Version.objects.get().state, Job.objects.count()) == ("failed", 0)


@pytest.mark.parametrize("is_entered_first", [True, False])
def test_a_version_that_needs_more_plays_in_a_tournament_that_allows_it(ada, is_entered_first):
    tournament = open_tournament(size=0, limits=HIGH, open_entry=True)
    version = upload_and_build("big", ada)
    if not is_entered_first:
        finish_checks()
    entries.enter_bot(tournament, ada, version.bot)
    finish_checks()
    assert advance_and_reload(tournament).entries.get().version == version


def test_a_version_that_is_too_large_fails_there_without_a_job(client, ada):
    small = make_ladder(ResourceLimits(upload_mb=1))
    bot = factories.make_bot("big", ada)
    Version.objects.update(upload_size=MIB + 1)
    entry = enter_ladder(client, small).json()
    assert (entry["check"], Job.objects.count()) == ("failed", 0)
    message = entry["checklist"]["failure"]["message"]
    assert message == "The upload is 1.1 MiB, and the limit here is 1 MiB."
    assert bot.versions.get().state == "ready"


def test_a_version_above_the_default_size_is_checked_only_where_it_fits(ada):
    version = factories.upload("big", ada)
    Version.objects.update(upload_size=100 * MIB)
    entries.enter_bot(open_tournament(size=0, limits=HIGH, open_entry=True), ada, version.bot)
    factories.deliver_result(Job.objects.get(), BUILD_RESULT)
    assert Job.objects.count() == 1
    finish_checks()
    assert (Version.objects.get().state, get_reference_check(version).limits) == ("ready", HIGH)
    assert version.checks.get(is_initial=False).checklist.failure.kind == "too_large"


def test_a_challenge_has_the_limits_of_its_ladder(client, ada):
    factories.make_bot("mine", ada), factories.make_bot("theirs")
    body = {"bot": "mine", "opponent": "theirs", "ladder": make_ladder().slug}
    created = client.post("/api/v1/challenges/", body, content_type="application/json")
    assert created.json()["limits"] == HIGH.to_dict()
    advance_challenges()
    factories.pass_checks()
    advance_challenges()
    assert Challenge.objects.get().match.limits == HIGH


def test_a_new_season_keeps_the_limits(operator):
    ladder = open_ladder(house=())
    Ladder.objects.update(**HIGH.to_dict())
    seasons.close_season(operator, ladder, "It is over.")
    assert Ladder.objects.get(closed_at=None).limits == HIGH


@pytest.mark.slow
def test_a_real_worker_applies_the_limits_to_checks_and_matches(ada):
    need_bubblewrap()
    options = {"sandbox": "bubblewrap", "features": list(FEATURES)}
    two = {"rule_set": "two"}
    rules = factories.Rules(table="two", max_rounds=1)
    tournament = open_tournament(size=0, limits=HIGH, open_entry=True, rules=rules)
    source = 'import time\nmodel = b"x" * (600 << 20)\ntime.sleep(0.3)\n' + SHORTEST_BOT
    version = factories.upload(factories.Bot(name="big", **two), ada, source)
    entries.enter_bot(tournament, ada, version.bot)
    factories.run_queued_jobs(**options)
    low, high = version.checks.order_by("memory_mb")
    assert (low.limits, low.checklist.failure.kind) == (DEFAULT_LIMITS, "memory")
    assert (high.state, high.is_initial, Version.objects.get().state) == ("passed", True, "ready")
    assert high.seconds_to_start > 0.25

    version.bot.refresh_from_db()
    match = factories.make_match(version.bot, version.bot, rules=rules, limits=HIGH)
    factories.run_queued_jobs(**options)
    assert [side.faults for side in match.participants.all()] == [0, 0]
    replay = match.games.first().read_replay()
    assert (replay.limits.memory_mb, replay.start_seconds) == (1024, 30)
