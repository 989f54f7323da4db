"""Nothing is left running or lying about, however the worker ends."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import docker
import psutil
import pytest

from sandbox import Limits, Program, open_sandbox
from sandbox.common import ownership
from tests.sandbox.programs import Daemon, ask, python
from tests.support import ROOT, eventually

WORKER = """
import sys, time
from pathlib import Path
from sandbox import Limits, Program, open_sandbox, owner

sandbox = open_sandbox(sys.argv[1])
process = sandbox.start(Program(sys.argv[3:], {"/bot": Path(sys.argv[2])}), Limits())
assert process.receive(time.monotonic() + 90) == b""
if sys.argv[1] != "docker":
    process.pause()
print(owner.mark(), flush=True)
sys.stdin.read()
"""


@contextmanager
def worker(sandbox, folder):
    """A worker whose bot ignores the end of its input, and has a child."""
    # With no sandbox, only the bot's own process group can be followed.
    daemon = Daemon(own_session=sandbox.name != "none")
    bot = python(daemon.code + "print(flush=True); time.sleep(120)").command
    command = [sys.executable, "-c", WORKER, sandbox.name, folder, *bot]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        mark = process.stdout.readline().strip()
        assert daemon.running()
        yield process, daemon, mark


def things_of(mark, sandbox):
    """The folders, cgroups, containers and volumes that a worker has made."""
    if sandbox.name == "docker":
        with docker.from_env().api as api:
            label = {"label": f"spar.owner={mark}"}
            return api.containers(all=True, filters=label) + api.volumes(label)["Volumes"]
    cgroups = [folder for folder, _, _ in os.walk("/sys/fs/cgroup") if mark in folder]
    places = {"/var/tmp", tempfile.gettempdir()}
    return cgroups + [path for place in places for path in Path(place).glob(f"*{mark}*")]


def test_a_worker_that_exits_without_closing_leaves_nothing(any_sandbox, tmp_path):
    with worker(any_sandbox, tmp_path) as (_, daemon, mark):
        pass
    eventually(lambda: not daemon.running())
    assert things_of(mark, any_sandbox) == []


def test_what_a_killed_worker_left_goes_at_the_next_start(any_sandbox, tmp_path):
    with worker(any_sandbox, tmp_path) as (process, daemon, mark):
        made = len(things_of(mark, any_sandbox))
        assert made or (any_sandbox.name == "bubblewrap" and os.geteuid() != 0)
        open_sandbox(any_sandbox.name).close()
        assert daemon.running()
        assert len(things_of(mark, any_sandbox)) == made
        process.kill()
    if any_sandbox.name != "docker":
        eventually(lambda: not daemon.running(), what="the bot dies with its worker")
    open_sandbox(any_sandbox.name).close()
    # A sandbox that another test opens may be the one that is removing them.
    eventually(lambda: not daemon.running() and things_of(mark, any_sandbox) == [], 20)


def test_programs_cost_no_descriptors_once_they_are_over(any_sandbox):
    def descriptors_after_five():
        for _ in range(5):
            with any_sandbox.start(Program(["cat"]), Limits()) as process:
                ask(process)
        return psutil.Process().num_fds()

    # The Docker client keeps a pool of connections, which the first five all but fill.
    before = descriptors_after_five()
    assert descriptors_after_five() - before < 5


@pytest.mark.parametrize(("part", "gone"), [(0, True), (1, False), (3, True)])
def test_a_mark_is_stale_after_a_reboot_or_a_reused_id_but_not_in_another_namespace(part, gone):
    parts = ownership.mark().split("-")
    parts[part] = "1"
    assert ownership.is_gone("-".join(parts)) == gone
    assert not ownership.is_gone(ownership.mark())
