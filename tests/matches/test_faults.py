"""Every kind of fault, made by a real process in the real sandbox."""

import json

import pytest

from matches.clock import Clock
from matches.replay import verify
from sandbox import Limits

SHORT = Clock(50, 250)
# A low limit is much quicker to exceed than the default.
LOW_MEMORY = Limits(memory_mb=100)

FAULTS = {
    "an exception": ("1 / 0", "crash", "exited with status 1"),
    "a quiet exit": ("sys.exit()", "crash", "Keep reading"),
    "a signal": ("os.kill(os.getpid(), 11)", "crash", "SIGSEGV"),
    "a write to its own folder": ("open('notes', 'w')", "crash", "Write to /tmp"),
    "broken JSON": ("""print('{"id": 15,', flush=True)""", "bad_reply", "not JSON"),
    "the wrong id": ("reply['id'] = 99", "bad_reply", "id is not 15"),
    "no action": ("del reply['action']", "bad_reply", "no action"),
    "two replies": ("print(json.dumps(reply))", "bad_reply", "Reply once"),
    "a bid of 14": ("reply['action'] = 14", "illegal_action", 'not in the "legal" list'),
    "a quoted bid": ("reply['action'] = '3'", "illegal_action", "without quotes"),
    "a long line": ("print('x' * 65537, flush=True)", "flood", "64 KiB"),
    "a line without end": ("while True: os.write(1, b'x' * 4096)", "flood", "newline"),
    "too much memory": ("data = b'x' * (150 << 20)", "memory", "100 MiB"),
}
TIMEOUTS = {
    "no flush": ("print(json.dumps(reply)); continue", "Flush stdout"),
    "no newline": ("print(json.dumps(reply), end='', flush=True); continue", "newline"),
    "a Python dict": ("print(reply, flush=True); continue", "json.dumps"),
    "indented JSON": ("print(json.dumps(reply, indent=1), flush=True); continue", "one line"),
    "a bare action": ("print(3, flush=True); continue", "An action alone"),
    "text before the reply": ("print('I bid', end=' ')", "start on a new line"),
    "endless thought": ("while True: pass", "Think for less time"),
    "stopping itself": ("os.kill(os.getpid(), 19)", "bank"),
    "endless lines on stdout": ("while True: os.write(1, b'chatter\\n' * 500)", "bank"),
    "endless blank lines": ("while True: os.write(1, b'\\n' * 60000)", "bank"),
    "endless stderr": ("while True: os.write(2, b'chatter' * 500)", "bank"),
}


def at_the_bid(code):
    return "if kind == 'bid':\n    " + code


def get_only_fault(game):
    verify(game.replay)
    result = game.replay.result
    (fault,) = result.faults
    assert (result.reason, result.ranks, fault.seat) == ("fault", [2, 1], 0)
    return fault


@pytest.mark.parametrize(("code", "kind", "expected"), FAULTS.values(), ids=FAULTS)
def test_a_fault_loses_the_game_and_says_how_to_fix_it(play, make_bot, code, kind, expected):
    (game,) = play(make_bot(at_the_bid(code)), limits=LOW_MEMORY)
    fault = get_only_fault(game)
    assert fault.kind == kind
    assert expected in fault.message
    assert (game.replay.rounds[0].scores, game.replay.rounds[0].bags) == (None, None)


@pytest.mark.parametrize(("code", "expected"), TIMEOUTS.values(), ids=TIMEOUTS)
def test_a_bot_that_gives_no_reply_times_out_and_is_told_why(play, make_bot, code, expected):
    (game,) = play(make_bot(at_the_bid(code)), clock=SHORT)
    fault = get_only_fault(game)
    assert (fault.kind, fault.decision) == ("timeout", "bid")
    assert expected in fault.message


def test_a_fault_keeps_the_request_the_reply_and_the_hint_separately(play, make_bot):
    (game,) = play(make_bot(at_the_bid("sys.stderr.write(line); reply['action'] = True")))
    fault = get_only_fault(game)
    assert fault.request + "\n" == game.logs[0]
    assert fault.reply == '{"id": 15, "action": true}'
    assert fault.mend == 'Choose the action from the "legal" list of the request.'
    assert (fault.round, fault.action) == (1, len(game.replay.rounds[0].actions))
    assert all(part in fault.message for part in ("asked to bid", fault.reply, fault.mend))


@pytest.mark.parametrize(
    ("setup", "kind", "expected"),
    [
        ("import tensorflow", "no_start", "The bot imports tensorflow"),
        ("def broken(:", "no_start", "end of its log"),
        ("print('x' * 70000, flush=True)", "no_start", "64 KiB"),
        ("""print('{"hi": 1}', flush=True)""", "no_start", "no id"),
        ("data = b'x' * (150 << 20)", "memory", "100 MiB"),
    ],
)
def test_any_failure_of_the_first_hello_but_memory_is_no_start(
    play, make_bot, setup, kind, expected
):
    (game,) = play(make_bot(setup=setup), limits=LOW_MEMORY)
    fault = get_only_fault(game)
    assert (fault.kind, fault.round, game.replay.rounds) == (kind, 0, [])
    assert expected in fault.message


@pytest.mark.parametrize("setup", ["time.sleep(3600)", "sys.stdin.read()"])
def test_a_bot_that_never_reads_or_never_writes_does_not_start(play, make_bot, setup):
    (game,) = play(make_bot(setup=setup), start_seconds=1)
    fault = get_only_fault(game)
    assert fault.kind == "no_start"
    assert "Flush stdout" in fault.mend


def test_a_bot_that_answers_without_ever_reading_cannot_block_the_referee(play, make_bot):
    """The bot repeats an earlier game's replies, and is sent far more than a pipe can hold."""
    (earlier,) = play(make_bot(), rounds=8)
    actions = [a.action for each in earlier.replay.rounds for a in each.actions if a.seat == 0]
    replies = [{"id": id, "action": action} for id, action in enumerate(["ready", *actions], 1)]
    never_reading = make_bot(
        setup=f"print(*map(json.dumps, {replies}), sep='\\n', flush=True); time.sleep(99)"
    )
    (game,) = play(never_reading, rounds=8)
    assert game.replay.result == earlier.replay.result


def test_the_start_is_outside_the_bank(play, make_bot):
    (game,) = play(make_bot(setup="time.sleep(0.5)"), clock=SHORT)
    assert game.replay.result.faults == []


def test_after_a_fault_the_seat_gets_a_new_process(play, make_bot):
    first, second, third = play(make_bot("if message.get('id') == 40: sys.exit()"), boards=3)
    assert [len(game.replay.result.faults) for game in (first, second, third)] == [0, 1, 0]
    assert [game.replay.seats[0].first_id for game in (first, second, third)] == [1, 29, 1]
    assert third.replay.seats[1].first_id > 29


def test_a_bot_that_exits_after_one_game_is_told_not_to(play, make_bot):
    first, second = play(make_bot("if kind == 'game_end': break"), boards=2)
    fault = get_only_fault(second)
    assert first.replay.result.faults == []
    assert (fault.kind, fault.decision) == ("crash", "hello")
    assert "many games" in fault.mend


@pytest.mark.usefixtures("wait_for_full_logs")
def test_with_more_sides_play_goes_on_and_an_earlier_fault_ranks_lower(play, make_bot):
    early, late = (make_bot(f"if message.get('id') == {id}: sys.exit()") for id in (3, 9))
    listener = make_bot("if kind == 'game_end': print(line)")
    (game,) = play(late, early, listener, rules="solo", rounds=2)
    result = game.replay.result
    verify(game.replay)
    assert (result.reason, result.ranks[:2], len(game.replay.rounds)) == ("max_rounds", [3, 4], 2)
    assert json.loads(game.logs[2])["faults"] == [
        {"seat": 1, "kind": "crash"},
        {"seat": 0, "kind": "crash"},
    ]
    assert [stats.decisions for stats in game.summary.stats] == [7, 1, 28, 28]
