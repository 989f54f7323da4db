"""Tests each guard in a game and in a build. A control shows that its probe works unguarded."""

import shutil
import subprocess
import sys

import pytest

from matches.packages.builds import builder
from sandbox import open_sandbox
from sandbox.common import seccomp
from sandbox.selftest import probes
from sandbox.selftest.probe_targets import PROBE_BY_GUARD, create_probe_targets
from sandbox.selftest.probes import BLOCKED, NOT_BLOCKED
from sandbox.selftest.runner import PROBE_LIMITS, create_probe_directory, run_self_test
from tests.sandbox.programs import build_with_command, make_bot, play_one_round, python_program
from tests.sandbox_needs import need_bubblewrap

each_guard = pytest.mark.parametrize("guard", PROBE_BY_GUARD)
# A program that goes past one of these is killed. The other guards make a call fail.
FATAL_GUARDS = {"memory", "memory over several processes", "shared memory"}


@pytest.fixture
def command(guard):
    with create_probe_targets(PROBE_LIMITS, hold_seconds=30) as commands:
        yield commands[guard]


@pytest.fixture(scope="module")
def probe_dir():
    with create_probe_directory() as probe_dir:
        yield probe_dir


@each_guard
def test_control_each_probe_succeeds_without_a_sandbox(guard):
    with (
        create_probe_targets(PROBE_LIMITS, hold_seconds=0) as commands,
        create_probe_directory() as probe_dir,
    ):
        command = [sys.executable, probe_dir / "probes.py", *commands[guard]]
        assert NOT_BLOCKED in subprocess.run(command, capture_output=True, text=True).stderr


@each_guard
def test_each_probe_is_blocked_in_a_game(sandbox, guard, command, probe_dir):
    suspect = make_bot(f"import probes; probes.run_probe(*{command})", folders={"/bot": probe_dir})
    faults, log = play_one_round(sandbox, suspect, limits=PROBE_LIMITS)
    assert NOT_BLOCKED not in log
    assert BLOCKED in log or guard in FATAL_GUARDS
    assert faults == (["memory"] if guard in FATAL_GUARDS else [])


@each_guard
def test_each_probe_is_blocked_in_a_build(sandbox, guard, command, tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "BUILD_LIMITS", PROBE_LIMITS)
    (tmp_path / "source").mkdir()
    shutil.copy(probes.__file__, tmp_path / "source")
    built = build_with_command(sandbox, ["python3", "/source/probes.py", *command], tmp_path)
    assert NOT_BLOCKED not in built.log
    assert built.ok == (guard not in FATAL_GUARDS)
    assert ("96 MiB of memory" if guard in FATAL_GUARDS else BLOCKED) in built.log


def test_a_bot_may_use_what_its_limits_allow(sandbox, probe_dir):
    code = """
        import probes
        probes.run_probe("fill_directory", "/tmp", "63")
        probes.run_probe("fill_memory", "460", "0.2")
        probes.run_probe("start_threads", "63")
    """
    faults, log = play_one_round(sandbox, make_bot(code, folders={"/bot": probe_dir}))
    assert (faults, log.count(NOT_BLOCKED)) == ([], 3)


def test_the_self_test_passes_with_a_sandbox_and_fails_without_one():
    need_bubblewrap()
    with open_sandbox("bubblewrap") as sandbox:
        assert [result for result in run_self_test(sandbox) if not result.held] == []
    with open_sandbox("none") as sandbox:
        assert not any(result.held for result in run_self_test(sandbox))


def test_the_self_test_finds_a_missing_guard(monkeypatch):
    need_bubblewrap()
    monkeypatch.setattr("sandbox.common.seccomp.IGNORED", "utimensat")
    monkeypatch.setattr("sandbox.common.seccomp.ALLOWED", f"{seccomp.ALLOWED} flock inotify_init1")
    monkeypatch.setattr("sandbox.bubblewrap.options.MIB", 2 * 1024 * 1024)
    with open_sandbox("bubblewrap") as sandbox:
        failed = {result.name for result in run_self_test(sandbox) if not result.held}
    assert failed == {"no file locks", "no watches on files", "scratch space"}


def test_openat2_works_for_runc_and_reaches_no_more_than_open(sandbox, probe_dir, tmp_path):
    (tmp_path / "secret").write_text("secret")
    code = """
        import ctypes, errno, struct
        libc, OPENAT2, AT_FDCWD = ctypes.CDLL(None, use_errno=True), 437, -100
        for path, flags in zip(sys.argv[1:], [os.O_RDONLY, os.O_WRONLY, os.O_RDONLY]):
            how = struct.pack("QQQ", flags, 0, 0)
            opened = libc.syscall(OPENAT2, AT_FDCWD, path.encode(), how, ctypes.c_size_t(24)) >= 0
            print("opened" if opened else errno.errorcode[ctypes.get_errno()])
    """
    paths = ["/bot/probes.py", "/bot/probes.py", str(tmp_path / "secret")]
    program = python_program(code, *paths, folders={"/bot": probe_dir})
    read, write, outside = sandbox.run(program, PROBE_LIMITS, 90).log.split()
    assert (read, outside) == ("opened", "ENOENT")
    assert write in ("EROFS", "EACCES")


def test_no_rule_restricts_the_flags_of_open_since_openat2_would_get_past_it():
    for rule in seccomp.make_docker_profile()["syscalls"]:
        if {"open", "openat", "openat2"} & set(rule["names"]):
            assert (rule["action"], rule.get("args")) == ("SCMP_ACT_ALLOW", None)
