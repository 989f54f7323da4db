"""From an upload to a live version, with the real worker's code and real bot processes."""

import errno

import pytest

from arena.bots import checks, versions
from arena.bots.models import Bot, Check, Version
from arena.common.exceptions import UserError
from arena.jobs.models import Job
from matches.clock import Clock
from matches.worker import job_runner
from spades import Rules
from tests.packages.archives import make_zip
from tests.sandbox_needs import need_bubblewrap, need_language
from tests.site import factories
from tests.support import SHORTEST_BOT

pytestmark = pytest.mark.django_db

BROKEN_BOT = "import sys\nprint('my\\0 own words', file=sys.stderr)\nraise SystemExit(1)\n"


@pytest.fixture
def author():
    return factories.make_user()


def get_live_number():
    live = Bot.objects.get(name="mine").live_version
    return live and live.number


def test_an_upload_goes_live_once_it_is_built_and_checked_in_the_sandbox(author):
    need_bubblewrap()
    version = factories.upload("mine", author)
    assert (version.state, get_live_number()) == ("building", None)
    assert versions.get_jobs(version).count() == 1
    assert factories.run_queued_jobs(sandbox="bubblewrap") == 2
    version.refresh_from_db()
    assert (version.state, get_live_number()) == ("ready", 1)
    assert version.checks.get().checklist.ok
    version.bot.refresh_from_db()
    match = factories.make_match(version.bot, version.bot)
    assert factories.run_queued_jobs(sandbox="bubblewrap") == 1
    assert [(p.stats.games, p.faults) for p in match.participants.all()] == [(2, 0), (2, 0)]


def test_a_broken_upload_keeps_its_log_and_the_old_version_stays_live(author):
    bot = factories.make_bot("mine", author)
    version = factories.upload(bot, author, BROKEN_BOT)
    factories.run_queued_jobs()
    version.refresh_from_db()
    assert (version.state, get_live_number()) == ("failed", 1)
    assert "own words" in version.checks.get().checklist.failure.stderr
    assert author.notices.get().text == "mine v2 failed its check. The bot's page shows why."


def test_a_failed_build_keeps_its_log_and_fails_the_checks_that_waited(author):
    need_language("c", sandbox="none")
    version = factories.upload("mine", author, "int main(void) { return nothing; }", "bot.c")
    checks.ensure_check(version, Rules.named("solo"), Clock())
    assert factories.run_queued_jobs(languages=["c"]) == 1
    version.refresh_from_db()
    assert version.state == "failed"
    assert "nothing" in version.build_log
    assert [check.state for check in version.checks.all()] == ["failed", "failed"]


def test_uploading_an_old_source_makes_its_version_live_again(author, settings):
    first = factories.upload("mine", author)
    factories.run_queued_jobs()
    factories.make_version(first.bot)
    assert get_live_number() == 2
    assert (
        factories.upload(first.bot, author, make_zip({"a/bot.py": SHORTEST_BOT}), "a.zip") == first
    )
    assert (get_live_number(), Job.objects.count()) == (1, 0)
    assert len(list((settings.MEDIA_ROOT / "sources").iterdir())) == 1


def test_a_failed_version_is_tried_again_when_it_is_uploaded_again(author):
    version = factories.upload("mine", author, BROKEN_BOT)
    factories.run_queued_jobs()
    assert factories.upload(version.bot, author, BROKEN_BOT).state == "checking"
    factories.pass_checks()
    assert get_live_number() == 1


def test_a_broken_upload_right_after_a_good_one_leaves_the_good_one_live(author):
    good = factories.upload("mine", author)
    factories.upload(good.bot, author, BROKEN_BOT)
    factories.run_queued_jobs()
    assert get_live_number() == 1


def test_a_check_under_other_rules_is_made_once_and_does_not_change_what_is_live(author):
    version = factories.make_bot("mine", author).live_version
    first = checks.ensure_check(version, Rules.named("two"), Clock())
    assert checks.ensure_check(version, Rules.named("two"), Clock()) == first
    assert Job.objects.count() == 1
    factories.pass_checks(factories.FAILED_CHECKLIST)
    assert (Check.objects.get(pk=first.pk).state, get_live_number()) == ("failed", 1)


def test_without_a_working_sandbox_uploads_are_refused_with_a_hint(author):
    factories.make_worker(sandbox="", problem="Install bubblewrap.")
    with pytest.raises(UserError, match=r"only house bots.*Install bubblewrap"):
        factories.upload("mine", author)
    assert not Bot.objects.exists()


def test_a_language_that_no_worker_has_is_named(author):
    factories.make_worker()
    with pytest.raises(UserError, match=r"No worker of this arena supports go\. .* are: python\."):
        factories.upload("mine", author, "package main\nfunc main() {}\n", "bot.go")


def test_house_bots_are_added_once():
    versions.add_house_bots()
    count = Version.objects.count()
    versions.add_house_bots()
    assert Version.objects.count() == Job.objects.filter(house_only=True).count() == count
    assert Bot.objects.filter(name="house:rulebook", house=True).exists()


@pytest.mark.parametrize(("number", "failures"), [(errno.ENOSPC, 0), (errno.EIO, 1)])
def test_an_error_on_the_worker_does_not_fail_the_version(author, monkeypatch, number, failures):
    def fail(*_):
        raise OSError(number, "the disk failed")

    monkeypatch.setattr(job_runner.JobRunner, "run", fail)
    version = factories.upload("mine", author)
    with factories.open_job_loop() as job_loop:
        assert job_loop.run() == 1
    version.refresh_from_db()
    assert version.state == "building"
    assert Job.objects.values_list("state", "failures").get() == ("waiting", failures)
