"""Bots and builds that flood, hang or crash must not harm the referee or the worker."""

import pytest

from matches.clock import Clock
from matches.stopping import Stopped
from sandbox import Limits
from tests.sandbox.programs import (
    GENEROUS_CLOCK,
    BackgroundChild,
    ask,
    build_with_command,
    make_bot,
    play_one_round,
    python_program,
)

SHORT_CLOCK = Clock(move_ms=500, bank_ms=0)
ENDLESS = "for _ in range(10**7): "
# Each case has its code, the fault that it gets in a game, and whether it succeeds as a build.
CASES = {
    "writes one endless line": (ENDLESS + "os.write(1, b'x' * 9999)", "flood", False),
    "writes lines without end": (ENDLESS + "os.write(1, b'x\\n' * 999)", "timeout", False),
    "logs without end": (ENDLESS + "os.write(2, b'x' * 9999)", "timeout", False),
    "logs 20 MB and goes on": ("sys.stderr.write('x' * 20_000_000)", None, True),
    "never reads again": ("time.sleep(120)", "timeout", False),
    "computes for ever": ("while time.process_time() < 120: pass", "timeout", False),
    "stops itself": ("os.kill(os.getpid(), signal.SIGSTOP)", "timeout", False),
    "kills its own process group": ("os.killpg(0, signal.SIGKILL)", "crash", False),
    "asks for a terabyte at once": ("bytearray(2**40)", "memory", False),
}


@pytest.mark.parametrize("case", CASES)
def test_a_bot_gets_the_right_fault_and_the_next_match_is_unaffected(sandbox, case):
    code, fault, _ = CASES[case]
    faults, log = play_one_round(
        sandbox, make_bot(code), SHORT_CLOCK if fault == "timeout" else GENEROUS_CLOCK
    )
    assert faults == ([fault] if fault else [])
    assert len(log) < 66_000
    assert play_one_round(sandbox, make_bot("pass")) == ([], "")


@pytest.mark.parametrize("case", CASES)
def test_a_build_ends_with_the_right_result(sandbox, case, tmp_path):
    code, fault, succeeds = CASES[case]
    endless = fault in ("timeout", "flood")
    built = build_with_command(
        sandbox, python_program(code).command, tmp_path, seconds=0.5 if endless else 90
    )
    assert built.ok == succeeds
    assert ("took more than 0.5 s" in built.log) == endless
    assert len(built.log) < 68_000


def test_control_a_child_in_its_own_session_is_seen_while_it_lives(sandbox):
    child = BackgroundChild()
    with sandbox.start(
        python_program(child.code + "print(flush=True); input(); input()"), Limits()
    ) as process:
        ask(process)
        assert child.find_processes()
    assert not child.find_processes()


def test_no_child_is_left_after_a_game_or_a_build(sandbox, tmp_path):
    child = BackgroundChild()
    assert play_one_round(sandbox, make_bot(child.code)) == ([], "")
    assert build_with_command(sandbox, python_program(child.code).command, tmp_path).ok
    assert not child.find_processes()


def test_a_build_that_is_asked_to_stop_ends_and_leaves_nothing_running(sandbox, tmp_path):
    child = BackgroundChild()
    endless = python_program(child.code + "time.sleep(120)").command
    with pytest.raises(Stopped):
        build_with_command(sandbox, endless, tmp_path, should_stop=child.find_processes)
    assert not child.find_processes()


def test_links_and_pipes_in_a_builds_output_are_left_out(sandbox, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("the worker's")
    script = f"ln -s {secret} link; ln -s {tmp_path} folder; mkfifo pipe; chmod 4777 bot.py"
    built = build_with_command(sandbox, ["sh", "-c", script], tmp_path)
    assert built.ok
    assert all(f"'{name}' was left out" in built.log for name in ("link", "folder", "pipe"))
    kept = {path.name: path.lstat().st_mode for path in (tmp_path / "built" / "bot").iterdir()}
    assert kept.keys() == {"bot.py", "bot.toml"}
    assert kept["bot.py"] == 0o100755


def test_a_builds_sparse_terabyte_is_refused(sandbox, tmp_path):
    program = python_program("open('/out/hole', 'w').truncate(2**40)")
    result = sandbox.run(program, Limits(scratch_mb=1), 90, tmp_path)
    assert not result.ok
    assert "larger than 1 MiB" in result.log
    assert list(tmp_path.iterdir()) == []
