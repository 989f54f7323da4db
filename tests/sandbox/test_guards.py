"""Each guard at build time and at play time, and a control that shows its absence."""

import shutil
import subprocess
import sys

import pytest

from matches.packages.builds import builder
from sandbox import open_sandbox
from sandbox.common import seccomp
from sandbox.selftest import probes
from sandbox.selftest.probes import GOT_THROUGH, STOPPED
from sandbox.selftest.runner import GUARDS, LIMITS, bait, misdeeds_folder, run_self_test
from tests.sandbox.programs import bot, build_with, play
from tests.sandbox_needs import need_bubblewrap

each_guard = pytest.mark.parametrize("guard", GUARDS)
FATAL = {"memory", "memory over several processes", "shared memory"}


@pytest.fixture
def command(guard):
    with bait(LIMITS, hold_seconds=30) as commands:
        yield commands[guard]


@pytest.fixture(scope="module")
def folder():
    with misdeeds_folder() as folder:
        yield folder


@each_guard
def test_control_without_a_sandbox_the_misdeed_gets_through(guard):
    with bait(LIMITS, hold_seconds=0) as commands, misdeeds_folder() as folder:
        command = [sys.executable, folder / "probes.py", *commands[guard]]
        assert GOT_THROUGH in subprocess.run(command, capture_output=True, text=True).stderr


@each_guard
def test_it_holds_against_a_bot_in_a_game(sandbox, guard, command, folder):
    suspect = bot(f"import probes; probes.commit(*{command})", folders={"/bot": folder})
    faults, log = play(sandbox, suspect, limits=LIMITS)
    assert GOT_THROUGH not in log
    assert STOPPED in log or guard in FATAL
    assert faults == (["memory"] if guard in FATAL else [])


@each_guard
def test_it_holds_against_a_build(sandbox, guard, command, tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "BUILD_LIMITS", LIMITS)
    (tmp_path / "source").mkdir()
    shutil.copy(probes.__file__, tmp_path / "source")
    built = build_with(sandbox, ["python3", "/source/probes.py", *command], tmp_path)
    assert GOT_THROUGH not in built.log
    assert built.ok == (guard not in FATAL)
    assert ("96 MiB of memory" if guard in FATAL else STOPPED) in built.log


def test_a_bot_may_use_what_its_limits_allow(sandbox, folder):
    act = """
        import misdeeds
        misdeeds.commit("fill_folder", "/tmp", "63")
        misdeeds.commit("fill_memory", "460", "0.2")
        misdeeds.commit("start_threads", "63")
    """
    faults, log = play(sandbox, bot(act, folders={"/bot": folder}))
    assert (faults, log.count(GOT_THROUGH)) == ([], 3)


def test_the_doctors_trials_tell_a_sandbox_from_none():
    need_bubblewrap()
    with open_sandbox("bubblewrap") as sandbox:
        assert [trial for trial in run_self_test(sandbox) if not trial.held] == []
    with open_sandbox("none") as sandbox:
        assert not any(trial.held for trial in run_self_test(sandbox))


def test_the_doctors_trials_notice_a_guard_that_is_missing(monkeypatch):
    need_bubblewrap()
    monkeypatch.setattr("sandbox.common.seccomp.IGNORED", "utimensat")
    monkeypatch.setattr("sandbox.common.seccomp.ALLOWED", f"{seccomp.ALLOWED} flock inotify_init1")
    monkeypatch.setattr("sandbox.bubblewrap.options.MIB", 2 * 1024 * 1024)
    with open_sandbox("bubblewrap") as sandbox:
        failed = {trial.name for trial in run_self_test(sandbox) if not trial.held}
    assert failed == {"no file locks", "no watches on files", "scratch space"}
