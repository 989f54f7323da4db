"""No process, directory, cgroup, container or volume is left behind, however a worker ends."""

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
from tests.sandbox.programs import BackgroundChild, ask, python_program
from tests.support import ROOT, eventually

WORKER_SCRIPT = """
import sys, time
from pathlib import Path
from sandbox import Limits, Program, open_sandbox
from sandbox.common import ownership

sandbox = open_sandbox(sys.argv[1])
process = sandbox.start(Program(sys.argv[3:], {"/bot": Path(sys.argv[2])}), Limits())
assert process.receive(time.monotonic() + 90) == b""
if sys.argv[1] != "docker":
    process.pause()
print(ownership.get_owner_tag(), flush=True)
sys.stdin.read()
"""


@contextmanager
def start_worker(sandbox, directory):
    """Start a worker whose bot has a child and ignores the end of its input."""
    # Without a sandbox, Spar can kill only the bot's own process group.
    child = BackgroundChild(own_session=sandbox.name != "none")
    bot = python_program(child.code + "print(flush=True); time.sleep(120)").command
    command = [sys.executable, "-c", WORKER_SCRIPT, sandbox.name, directory, *bot]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        tag = process.stdout.readline().strip()
        assert child.find_processes()
        yield process, child, tag


def list_resources(tag, sandbox):
    """Return the directories, cgroups, containers and volumes that have a worker's tag."""
    if sandbox.name == "docker":
        with docker.from_env().api as api:
            label = {"label": f"spar.owner={tag}"}
            return api.containers(all=True, filters=label) + api.volumes(label)["Volumes"]
    cgroups = [directory for directory, _, _ in os.walk("/sys/fs/cgroup") if tag in directory]
    parents = {"/var/tmp", tempfile.gettempdir()}
    return cgroups + [path for parent in parents for path in Path(parent).glob(f"*{tag}*")]


def test_a_worker_that_exits_without_closing_leaves_nothing(any_sandbox, tmp_path):
    with start_worker(any_sandbox, tmp_path) as (_, child, tag):
        pass
    eventually(lambda: not child.find_processes())
    assert list_resources(tag, any_sandbox) == []


def test_the_next_sandbox_removes_what_a_killed_worker_left(any_sandbox, tmp_path):
    with start_worker(any_sandbox, tmp_path) as (process, child, tag):
        made = len(list_resources(tag, any_sandbox))
        assert made or (any_sandbox.name == "bubblewrap" and os.geteuid() != 0)
        open_sandbox(any_sandbox.name).close()
        assert child.find_processes()
        assert len(list_resources(tag, any_sandbox)) == made
        process.kill()
    if any_sandbox.name != "docker":
        eventually(lambda: not child.find_processes(), what="the bot dies with its worker")
    open_sandbox(any_sandbox.name).close()
    # Wait, because another test's sandbox may have started to remove them first.
    eventually(lambda: not child.find_processes() and list_resources(tag, any_sandbox) == [], 20)


def test_ended_programs_leak_no_file_descriptors(any_sandbox):
    def count_descriptors_after_five_programs():
        for _ in range(5):
            with any_sandbox.start(Program(["cat"]), Limits()) as process:
                ask(process)
        return psutil.Process().num_fds()

    # The Docker client keeps a pool of connections, which the first five programs almost fill.
    before = count_descriptors_after_five_programs()
    assert count_descriptors_after_five_programs() - before < 5


@pytest.mark.parametrize(("field", "orphaned"), [(0, True), (1, False), (3, True)])
def test_a_tag_is_orphaned_after_a_reboot_or_a_reused_pid_but_not_in_another_namespace(
    field, orphaned
):
    fields = ownership.get_owner_tag().split("-")
    fields[field] = "1"
    assert ownership.is_orphaned("-".join(fields)) == orphaned
    assert not ownership.is_orphaned(ownership.get_owner_tag())
