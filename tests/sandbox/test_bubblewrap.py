"""Behaviour that only the bubblewrap sandbox has."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from sandbox import Limits, Program, SandboxError, open_sandbox
from sandbox.bubblewrap import memory_polling
from sandbox.bubblewrap.cgroups import CgroupParents
from tests.sandbox.programs import ask, python_program, receive_line
from tests.sandbox_needs import need_bubblewrap
from tests.support import need_root


@pytest.fixture(autouse=True)
def require_bubblewrap():
    need_bubblewrap()


def test_the_hosts_disk_is_not_counted_as_memory_while_a_sandbox_is_being_set_up():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as init:
        assert not memory_polling.exceeds_limit(init.pid, ["/usr"], Limits(memory_mb=64))


def test_the_error_for_a_missing_bubblewrap_names_the_package(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match="Install the package bubblewrap"):
        open_sandbox("bubblewrap")


def test_the_error_for_a_bubblewrap_that_does_not_start_quotes_it_and_gives_a_hint(monkeypatch):
    monkeypatch.setattr("sandbox.bubblewrap.options.ISOLATION_OPTIONS", ["--no-such-option"])
    with pytest.raises(SandboxError, match=r"(?s)bwrap: Unknown option.*AppArmor"):
        open_sandbox("bubblewrap")


def test_a_failed_set_up_is_the_hosts_failure():
    with open_sandbox("bubblewrap") as sandbox, pytest.raises(SandboxError, match="/nowhere"):
        sandbox.run(Program(["true"], workdir="/nowhere"), Limits(), 90)


def test_a_bubblewrap_that_is_killed_from_outside_is_the_hosts_failure():
    with open_sandbox("bubblewrap") as sandbox:
        process = sandbox.start(Program(["cat"]), Limits())
        ask(process)
        os.kill(process._child.pid, signal.SIGKILL)
        with pytest.raises(SandboxError, match="signal 9"):
            receive_line(process)


@pytest.mark.root
def test_under_root_a_bot_is_a_real_unprivileged_user():
    need_root("to see that its privileges are dropped")
    with open_sandbox("bubblewrap") as sandbox, sandbox.start(Program(["cat"]), Limits()) as cat:
        ask(cat)
        descendants = psutil.Process(cat._child.pid).children(recursive=True)
        assert len(descendants) == 2
        assert all(0 not in (*member.uids(), *member.gids()) for member in descendants)


def test_the_operator_can_add_a_toolchain_outside_usr(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        tool = Path(name, "bin", "mycc")
        tool.parent.mkdir()
        tool.write_text("#!/bin/sh\necho 1.0")
        for path in (tool, tool.parent, Path(name)):
            path.chmod(0o755)
        monkeypatch.setenv("SPAR_SANDBOX_TOOLCHAINS", name)
        with open_sandbox("bubblewrap") as sandbox:
            assert sandbox.run(Program(["mycc"]), Limits(), 90).log == "1.0\n"
    with pytest.raises(SandboxError, match="SPAR_SANDBOX_TOOLCHAINS"):
        open_sandbox("bubblewrap")


def test_memory_is_polled_if_the_cgroup_cannot_be_used(monkeypatch, tmp_path):
    unusable = CgroupParents(2, {"memory": tmp_path / "absent"})
    monkeypatch.setattr("sandbox.bubblewrap.backend.find_cgroup_parents", lambda: unusable)
    with open_sandbox("bubblewrap") as sandbox:
        assert "polling" in sandbox.guards()["memory"]


def test_without_a_cgroup_files_in_scratch_count_as_memory(monkeypatch):
    monkeypatch.setattr("sandbox.bubblewrap.backend.find_cgroup_parents", lambda: None)
    program = python_program("for n in range(50_000): open(f'/tmp/{n}', 'w')\ntime.sleep(60)")
    with open_sandbox("bubblewrap") as sandbox:
        assert "polling" in sandbox.guards()["memory"]
        assert sandbox.run(program, Limits(memory_mb=32), 90).out_of_memory


def test_without_a_cgroup_memory_that_forks_share_counts_once(monkeypatch):
    monkeypatch.setattr("sandbox.bubblewrap.backend.find_cgroup_parents", lambda: None)
    program = python_program("table = b'x' * 40_000_000; os.fork(); os.fork(); time.sleep(0.5)")
    with open_sandbox("bubblewrap") as sandbox:
        assert sandbox.run(program, Limits(memory_mb=96), 90).ok


@pytest.mark.root
def test_the_error_for_a_toolchain_that_only_root_can_reach_says_to_copy_it(monkeypatch, tmp_path):
    need_root("to run bots as other users")
    tmp_path.chmod(0o700)
    (tmp_path / "rust").mkdir()
    monkeypatch.setenv("SPAR_SANDBOX_TOOLCHAINS", str(tmp_path / "rust"))
    with pytest.raises(SandboxError, match=r"cannot read .*/rust\. Copy it"):
        open_sandbox("bubblewrap")
