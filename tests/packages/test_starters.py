import runpy

import pytest

from matches import packages
from matches.clock import Clock
from matches.connection import BotConnection
from matches.in_process import play_in_process
from matches.referee import Referee
from matches.settings import MatchSettings, RunnableBot
from spades import RULE_SETS, Rules
from tests.sandbox_needs import need_language
from tests.support import ROOT

QUICK_LANGUAGES = ["python", "javascript", "c"]
SLOW_LANGUAGES = ["typescript", "cpp", "java", "go", "rust"]
LANGUAGES = QUICK_LANGUAGES + [pytest.param(key, marks=pytest.mark.slow) for key in SLOW_LANGUAGES]
CLOCK = Clock(move_ms=5000, bank_ms=60_000)
ALL_OPTIONS = Rules.named("team-bid").with_options(["blind_nil=always", "jokers=true"])


def list_actions(replay):
    return [
        (step.seat, step.type, step.action) for round in replay.rounds for step in round.actions
    ]


@pytest.fixture(scope="module", params=LANGUAGES)
def built(request, sandbox, tmp_path_factory):
    """A starter, built from the same zip file that the site offers."""
    need_language(request.param)
    folder = tmp_path_factory.mktemp("starter")
    (folder / "mybot.zip").write_bytes(packages.starter_zip(request.param))
    source = packages.load(folder / "mybot.zip", folder / "source")
    assert (source.language, source.entry) == (request.param, source.found_entry)
    result = packages.build(source.folder, folder / "built", sandbox)
    assert result.ok, result.log
    assert "warning" not in result.log
    return folder / "built"


def test_every_starter_is_tested():
    assert set(packages.STARTERS) == {*QUICK_LANGUAGES, *SLOW_LANGUAGES}


def test_a_starter_passes_the_check_with_every_option_on(built, sandbox, tmp_path):
    rules = ALL_OPTIONS.with_options(["max_rounds=1"])
    checklist = packages.check(built, rules, CLOCK, sandbox, tmp_path)
    assert checklist.ok, checklist.failure
    assert not any("never asked" in step.detail for step in checklist.steps)


def test_a_starter_plays_every_rule_set_just_as_the_python_one_does(built, sandbox, tmp_path):
    decide = runpy.run_path(str(ROOT / "bots/starters/python/bot.py"))["decide"]
    bot = RunnableBot("starter", packages.program(built, tmp_path))
    # Four processes serve all the games, since starting a runtime is most of the cost.
    seats = [
        BotConnection(bot, MatchSettings(Rules(), CLOCK, ""), sandbox, lambda _: None)
        for _ in "NESW"
    ]
    try:
        for name, rules in RULE_SETS.items():
            settings = MatchSettings(rules.with_options(["max_rounds=3"]), CLOCK, name)
            referee = Referee(settings, seats[: rules.seats], range(rules.seats), board=1, table=0)
            replay = referee.play(lambda: None, is_last=False).replay
            expected = next(play_in_process(settings, [("", decide)] * rules.seats, range(1, 2)))
            assert replay.result.faults == []
            assert list_actions(replay) == list_actions(expected.replay)
    finally:
        for seat in seats:
            seat.close()
