"""The same suite again, with a worker that is not root and so has no cgroup of its own."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.sandbox_needs import need_bubblewrap
from tests.support import ROOT, clean_environment, need_root

USER = 59_999


def as_ordinary_user():
    """A command prefix. Python may lie in root's private home, so only it is shown there."""
    command = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent"]
    wanted = {Path(path).resolve() for path in (sys.base_prefix, sys.prefix, ROOT)}
    closed = {up for path in wanted for up in path.parents if not up.stat().st_mode & 0o001}
    for folder in sorted(closed):
        command += ["--tmpfs", folder]
    for path in sorted(wanted):
        command += ["--perms", "755", "--dir", path, "--ro-bind", path, path]
    return [*command, "setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]


@pytest.mark.parametrize(
    ("name", "suites"),
    [
        ("bubblewrap", "process guards misbehaving_bots seat_isolation cleanup"),
        ("docker", "guards misbehaving_bots seat_isolation"),
    ],
    ids=["bubblewrap", "docker"],
)
def test_the_suite_passes_for_an_ordinary_user(name, suites, request):
    need_bubblewrap()
    need_root("to become another user")
    lent = {}
    if name == "docker":
        engine = request.getfixturevalue("engine")
        os.chown(engine.socket, 0, USER)
        lent = {"SPAR_TEST_ENGINE_LENT": 1, "SPAR_DOCKER_IMAGE": os.environ["SPAR_DOCKER_IMAGE"]}
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.chown(home, USER, USER)
        command = [sys.executable, "-m", "pytest", "-q", "--no-skips", "-k", name]
        command += ["-p", "no:cacheprovider", "-p", "no:django"]
        command += [f"tests/sandbox/test_{suite}.py" for suite in suites.split()]
        environment = clean_environment(HOME=home, TMPDIR=home, USER="worker", **lent)
        finished = subprocess.run(
            [*as_ordinary_user(), *command],
            cwd=ROOT,
            env=environment,
            capture_output=True,
            text=True,
        )
    assert finished.returncode == 0, finished.stdout + finished.stderr
