"""What only the bubblewrap sandbox has to get right."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from sandbox import Limits, Program, SandboxError, open_sandbox
from sandbox.bubblewrap import memory_polling
from sandbox.bubblewrap.cgroups import Cgroups
from sandbox.common.copy_cache import KEPT_IDLE, Copies
from tests.sandbox.programs import ask, python, soon
from tests.sandbox_needs import need_bubblewrap
from tests.support import need_root


@pytest.fixture(autouse=True)
def installed():
    need_bubblewrap()


def test_the_hosts_disk_is_not_counted_as_memory_while_a_sandbox_is_being_set_up():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as init:
        assert not memory_polling.exceeds(init.pid, ["/usr"], Limits(memory_mb=64))


def test_without_bubblewrap_it_fails_closed_and_names_the_package(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match="install the package bubblewrap"):
        open_sandbox("bubblewrap")


def test_a_bubblewrap_that_refuses_to_start_is_quoted_with_the_mend(monkeypatch):
    monkeypatch.setattr("sandbox.bubblewrap.options.ISOLATION", ["--no-such-option"])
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
            process.receive(soon())


def test_under_root_a_bot_is_a_real_unprivileged_user():
    need_root("to see it dropped")
    with open_sandbox("bubblewrap") as sandbox, sandbox.start(Program(["cat"]), Limits()) as cat:
        ask(cat)
        family = psutil.Process(cat._child.pid).children(recursive=True)
        assert len(family) == 2
        assert all(0 not in (*member.uids(), *member.gids()) for member in family)


def test_the_operator_can_open_a_toolchain_outside_usr(monkeypatch):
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


def test_a_cgroup_that_refuses_us_gives_way_to_the_watch(monkeypatch, tmp_path):
    refusing = Cgroups(2, {"memory": tmp_path / "absent"})
    monkeypatch.setattr("sandbox.bubblewrap.backend.find_cgroups", lambda: refusing)
    with open_sandbox("bubblewrap") as sandbox:
        assert "watch" in sandbox.guards()["memory"]


def test_without_a_cgroup_files_in_scratch_count_as_memory(monkeypatch):
    monkeypatch.setattr("sandbox.bubblewrap.backend.find_cgroups", lambda: None)
    hoarder = python("for n in range(50_000): open(f'/tmp/{n}', 'w')\ntime.sleep(60)")
    with open_sandbox("bubblewrap") as sandbox:
        assert "watch" in sandbox.guards()["memory"]
        assert sandbox.run(hoarder, Limits(memory_mb=32), 90).out_of_memory


def test_without_a_cgroup_memory_that_forks_share_counts_once(monkeypatch):
    monkeypatch.setattr("sandbox.bubblewrap.backend.find_cgroups", lambda: None)
    forker = python("table = b'x' * 40_000_000; os.fork(); os.fork(); time.sleep(0.5)")
    with open_sandbox("bubblewrap") as sandbox:
        assert sandbox.run(forker, Limits(memory_mb=96), 90).ok


def test_copies_are_reused_and_the_idle_ones_are_bounded(tmp_path):
    made, kept = [], set()

    def make(folder):
        made.append(folder.name)
        kept.add(folder.name)
        return folder.name

    copies = Copies(make, kept.__contains__, kept.remove)
    folders = [tmp_path / str(number) for number in range(KEPT_IDLE + 5)]
    for folder in folders:
        folder.mkdir()
    with copies.borrow(folders[0]):
        for folder in [*folders, folders[-1]]:
            with copies.borrow(folder):
                pass
        assert kept == {folder.name for folder in [folders[0], *folders[-KEPT_IDLE:]]}
    assert len(made) == len(folders)
