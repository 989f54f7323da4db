"""The clock is fair: to a bot on a busy host, and to the opponents of one that cheats."""

import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from matches import clock
from matches.clock import Clock, ClockError
from matches.local import usable_cores
from sandbox import SandboxError, Usage
from sandbox.process import Process

THINK = """
def think(ms):
    until = time.thread_time() + ms / 1000
    while time.thread_time() < until:
        pass
"""
# Hashing releases the GIL, so these threads really run in parallel.
PONDER = """
import hashlib, threading
def ponder():
    while True:
        hashlib.sha256(bytes(1 << 16))
def begin(threads):
    for _ in range(threads):
        threading.Thread(target=ponder, daemon=True).start()
"""
# This ends by itself, in case the test is killed.
BUSY = "import time\nuntil = time.monotonic() + 120\nwhile time.monotonic() < until: pass"
NO_USAGE = Usage(cpu=0.0, waiting=0.0, runnable=False)
# This covers the off-turn grace period, and CPU time that is not charged until the next decision.
LEEWAY_MS = 100


def charges(game, seat, kind=None):
    actions = game.replay.rounds[0].actions
    return [action.ms for action in actions if action.seat == seat and kind in (None, action.type)]


def faults(game):
    return [(fault.seat, fault.kind) for fault in game.replay.result.faults]


@contextmanager
def busy_processes(count):
    # Linux may divide the CPU by session, and in our session all of these would count as one.
    command = [sys.executable, "-S", "-c", BUSY]
    processes = [subprocess.Popen(command, start_new_session=True) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def fake_usage(monkeypatch, sandbox):
    """Return a function that makes every bot report the same, fixed CPU usage."""
    start = sandbox.start

    def fake(usage):
        def start_unmetered(*arguments):
            process = start(*arguments)
            process.usage = lambda: usage
            return process

        monkeypatch.setattr(sandbox, "start", start_unmetered)

    return fake


@pytest.mark.parametrize(
    "values",
    [{"move_ms": -1}, {"bank_ms": 10**9}, {"move_ms": 1.5}, {"move_ms": True}, {"moves": 3}, None],
)
def test_an_invalid_clock_is_refused(values):
    with pytest.raises(ClockError, match="_ms"):
        Clock.from_dict(values)


def test_only_time_beyond_move_ms_comes_out_of_the_bank_which_each_game_refills(play, make_bot):
    bot = make_bot(
        """
        if kind in ("bid", "play"): print(message["bank_ms"])
        if kind == "bid": think(300)
        """,
        setup=THINK,
    )
    for game in play(bot, boards=2, clock=Clock(200, 60_000)):
        (ms,) = charges(game, 0, "bid")
        assert ms >= 250
        assert game.logs[0].split()[:2] == ["60000", str(60_000 - (ms - 200))]


def test_small_overruns_add_up_to_a_timeout(play, make_bot):
    (game,) = play(make_bot("if kind == 'draw': think(60)", setup=THINK), clock=Clock(20, 150))
    assert faults(game) == [(0, "timeout")]
    assert 1 <= len(charges(game, 0)) <= 3


@pytest.mark.slow
def test_beside_twice_as_many_busy_processes_as_cores_nobody_times_out(play, make_bot):
    """The bot uses 60% of its allowance, and has no bank to fall back on.

    The allowance is long because no kernel can excuse the time that a hypervisor takes from it.
    """
    bot = make_bot("if kind == 'play': think(120)", setup=THINK)
    with busy_processes(2 * usable_cores()):
        (game,) = play(bot, clock=Clock(200, 0))
    assert faults(game) == []
    # Compare totals: a quick decision that was charged for its wait has paid towards the next.
    assert sum(charges(game, 0)) >= 116 * len(charges(game, 0, "play")) > 0


@pytest.mark.slow
def test_with_wall_time_alone_a_bot_would_time_out_on_a_busy_host(play, make_bot, fake_usage):
    fake_usage(NO_USAGE)
    bot = make_bot("if kind == 'play': think(120)", setup=THINK)
    with busy_processes(6 * usable_cores()):
        (game,) = play(bot, clock=Clock(200, 0))
    assert [kind for _, kind in faults(game)] == ["timeout"]


@pytest.mark.parametrize("when", ["before the request is sent", "before the reply is read"])
def test_a_stalled_referee_causes_no_timeout(play, monkeypatch, when):
    send, stalls = Process.send, []

    def stall(lines, moment):
        if moment == when and b'"type":"bid"' in lines:
            stalls.append(moment)
            time.sleep(0.4)

    def send_and_stall(process, lines):
        stall(lines, "before the request is sent")
        send(process, lines)
        stall(lines, "before the reply is read")

    monkeypatch.setattr(Process, "send", send_and_stall)
    (game,) = play(clock=Clock(200, 0))
    assert (len(stalls), faults(game)) == (2, [])


def pondering(threads):
    """Return code that uses the CPU constantly from the bid on, and logs its use at each play."""
    return f"""
        if kind == "bid": begin({threads}); began = time.process_time()
        if kind == "play": print(time.process_time() - began)
        """


def uncharged_ms(game):
    return 1000 * float(game.logs[0].split()[-1]) - sum(charges(game, 0))


@pytest.mark.parametrize("threads", [1, pytest.param(16, marks=pytest.mark.slow)])
def test_thinking_off_turn_gains_nothing_and_costs_the_opponent_nothing(play, make_bot, threads):
    honest = make_bot("if kind == 'play': think(20); time.sleep(0.04)", setup=THINK)
    (game,) = play(make_bot(pondering(threads), PONDER), honest, clock=Clock(100, 60_000))
    assert faults(game) == []
    assert uncharged_ms(game) < LEEWAY_MS
    assert max(charges(game, 1)) <= 100


@pytest.mark.slow
def test_without_cpu_accounting_thinking_off_turn_would_gain_time(play, make_bot, fake_usage):
    fake_usage(NO_USAGE)
    slow = make_bot("if kind == 'play': think(150)", setup=THINK)
    (game,) = play(make_bot(pondering(1), PONDER), slow)
    assert uncharged_ms(game) > LEEWAY_MS


def test_a_bot_that_is_caught_thinking_off_turn_is_paused(play, make_bot):
    slow = make_bot("if kind == 'play' and len(message['hand']) == 9: time.sleep(1.5)")
    (game,) = play(make_bot(pondering(1), PONDER), slow, clock=Clock(50, 60_000))
    assert faults(game) == []
    assert float(game.logs[0].split()[-1]) < 0.5


def test_threads_buy_no_time_on_the_bots_own_turn(play, make_bot):
    bot = make_bot(
        """
        if kind == "bid":
            begin(8)
            until = time.process_time() + 0.4
            while time.process_time() < until: time.sleep(0.001)
        """,
        setup=PONDER,
    )
    (game,) = play(bot, clock=Clock(50, 250))
    assert faults(game) == [(0, "timeout")]
    assert game.replay.result.faults[0].decision == "bid"


def test_a_host_that_never_gives_a_bot_cpu_time_is_an_error_and_not_a_fault(
    play, make_bot, monkeypatch, fake_usage
):
    fake_usage(Usage(cpu=0.0, waiting=0.0, runnable=True))
    monkeypatch.setattr(clock, "STARVED_SECONDS", 0.1)
    starved = make_bot("if kind == 'draw': time.sleep(3600)")
    with pytest.raises(SandboxError, match="too busy"):
        play(starved, starved, clock=Clock(50, 0))
