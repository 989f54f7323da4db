import json
import time

import psutil
import pytest

from matches import packages
from matches.clock import Clock, Stopwatch
from matches.packages.checks import runner
from matches.stopping import Stopped
from spades import RULE_SETS, Rules

# It never bids nil of any kind, unless `step` changes `action`.
BOT = """\
import json, sys, time
for line in sys.stdin:
    message = json.loads(line)
    kind, legal = message["type"], message.get("legal")
    action = legal and (3 if kind == "bid" else legal[0])
    {step}
    if legal:
        print(json.dumps({{"id": message["id"], "action": action}}), flush=True)
"""
GENEROUS_CLOCK = Clock(move_ms=5000, bank_ms=60_000)


@pytest.fixture
def check(build, sandbox, tmp_path):
    def check(
        step="", rules="classic", options=("max_rounds=2",), clock=GENEROUS_CLOCK, **keywords
    ):
        _, built = build({"bot.py": BOT.format(step=step)})
        rules = Rules.named(rules).with_options(list(options))
        return packages.check(built, rules, clock, sandbox, tmp_path, **keywords)

    return check


def get_details(checklist):
    return {step.name: step.detail for step in checklist.steps}


def get_failed_step(checklist):
    assert not checklist.ok
    [name] = [step.name for step in checklist.steps if not step.ok]
    return name


KINDS = {
    "blind-nil": ["blind", "bid", "pass", "play"],
    "team-bid": ["sure", "maybe", "nil", "bid", "play"],
    "two": ["draw", "bid", "play"],
}


@pytest.mark.parametrize("rules", RULE_SETS)
def test_a_correct_bot_is_asked_every_type_of_decision_in_its_rules(check, rules):
    checklist = check(rules=rules, options=["max_rounds=1"])
    kinds = KINDS.get(rules, ["bid", "play"])
    assert list(get_details(checklist)) == ["start", *kinds, "whole game", "next game", "time"]
    assert all("legal answer" in get_details(checklist)[kind] for kind in kinds)
    assert checklist.ok and checklist.failure is None and checklist.seconds_per_game > 0


def test_a_whole_game_is_played_to_its_end_and_on_the_same_deals_each_time(check):
    first, second = (get_details(check(rules="two", options=["target=200"])) for _ in range(2))
    scores = first["whole game"].rpartition("The score was ")[2].rstrip(".").split(" to ")
    assert max(map(int, scores)) >= 200
    assert second["whole game"].endswith(f"The score was {' to '.join(scores)}.")


@pytest.mark.parametrize(
    ("kind", "rules", "options"),
    [
        ("blind", "solo", ["blind_nil=behind", "max_rounds=1"]),
        ("pass", "blind-nil", ["target=1"]),
        ("draw", "two", []),
    ],
)
def test_a_bot_that_cannot_make_a_rare_decision_fails_at_it(check, kind, rules, options):
    checklist = check(f"if kind == {kind!r}: action = 0", rules, options)
    assert get_failed_step(checklist) == kind
    assert checklist.failure.kind == "illegal_action"
    assert json.loads(checklist.failure.request)["type"] == kind
    assert json.loads(checklist.failure.reply)["action"] == 0


def test_a_decision_that_the_bot_never_reaches_is_reported_as_never_asked(check):
    checklist = check("if kind == 'nil': action = 'nil'", "team-bid", ["max_rounds=1"])
    assert checklist.ok
    assert "never asked" in get_details(checklist)["bid"]


def test_a_crash_shows_the_request_the_end_of_the_log_and_a_hint(check):
    noise = "print('noise\\0\\n' * 500, file=sys.stderr)"
    checklist = check(f"if legal and message.get('round') == 2: {noise}; 1 / 0")
    failure = checklist.failure
    assert (get_failed_step(checklist), failure.kind) == ("whole game", "crash")
    assert json.loads(failure.request)["round"] == 2
    assert failure.stderr.endswith("ZeroDivisionError: division by zero")
    assert failure.stderr.count("\n") < 30 and "\0" not in failure.stderr
    assert failure.mend


def test_a_bot_that_does_not_start_has_no_other_step(check):
    checklist = check("import torch")
    assert list(get_details(checklist)) == [get_failed_step(checklist)] == ["start"]
    assert "torch" in checklist.failure.mend


def test_a_bot_that_exits_after_one_game_fails_as_it_would_in_a_match(check):
    assert get_failed_step(check("if kind == 'game_end': break")) == "next game"


def test_a_bot_that_empties_its_bank_fails_on_time(check):
    step = "if message.get('history'): time.sleep(600)"
    checklist = check(step, "two", clock=Clock(move_ms=300, bank_ms=300))
    assert (get_failed_step(checklist), checklist.failure.kind) == ("time", "timeout")


def test_a_slow_bot_keeps_one_seat_and_is_then_cut_short(check, monkeypatch):
    monkeypatch.setattr(runner, "SELF_PLAY_MS", 5)
    slow = "if kind == 'bid': time.sleep(0.05)"
    whole = get_details(check(slow, options=["max_rounds=3"]))
    assert whole["whole game"].startswith("The bot played 3 rounds against itself and stand-ins")
    # At one seat: 13 cards in each of three rounds, and in one round of the next game.
    assert whole["play"] == "The bot gave 52 legal answers."

    monkeypatch.setattr(runner, "GAME_MS", 10)
    slower = "if kind == 'bid': time.sleep(0.4)"
    checklist = check(slower, "two", options=[], clock=Clock(move_ms=10, bank_ms=3000))
    assert checklist.ok
    assert get_details(checklist)["whole game"].startswith("The game was cut short after 1 round")
    assert "would run out of time" in get_details(checklist)["time"]


def test_a_check_stops_when_asked_and_leaves_no_process(check):
    # Only direct children are compared, since another test's browser starts processes of its own.
    before = set(psutil.Process().children())
    with pytest.raises(Stopped):
        check("time.sleep(600)", should_stop=lambda: True)
    assert set(psutil.Process().children()) <= before


def test_the_start_time_is_what_the_clock_charged(check, monkeypatch):
    """The clock leaves out the host's delays, so any other figure could be above the limit."""
    time_start, charged = Stopwatch.time_start, []

    def start_on_a_stalled_host(stopwatch, *arguments):
        time.sleep(0 if charged else 0.1)
        reply = time_start(stopwatch, *arguments)
        charged.append(stopwatch.start_seconds)
        return reply

    monkeypatch.setattr(Stopwatch, "time_start", start_on_a_stalled_host)
    checklist = check("time.sleep(0.05 * (kind == 'hello'))", "two", ["max_rounds=1"])
    assert charged[0] > 0
    assert f"in {charged[0]:.2f} s (limit: 10 s)" in get_details(checklist)["start"]
