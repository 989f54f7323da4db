"""Runs the sandbox tests again as a user who is not root, and so cannot create cgroups."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.sandbox_needs import need_bubblewrap
from tests.support import ROOT, clean_environment, need_root

pytestmark = pytest.mark.root

UID = 59_999


def as_ordinary_user():
    """Return a command prefix that switches to an ordinary user.

    Python and Spar may be in root's private home, so it is replaced by one that has only them.
    """
    command = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent"]
    needed = {Path(path).resolve() for path in (sys.base_prefix, sys.prefix, ROOT)}
    private = {
        parent for path in needed for parent in path.parents if not parent.stat().st_mode & 0o001
    }
    for directory in sorted(private):
        command += ["--tmpfs", directory]
    for path in sorted(needed):
        command += ["--perms", "755", "--dir", path, "--ro-bind", path, path]
    return [*command, "setpriv", f"--reuid={UID}", f"--regid={UID}", "--clear-groups"]


@pytest.mark.parametrize(
    ("name", "suites"),
    [
        ("bubblewrap", "process guards misbehaving_bots seat_isolation cleanup"),
        pytest.param("docker", "guards misbehaving_bots seat_isolation", marks=pytest.mark.docker),
    ],
    ids=["bubblewrap", "docker"],
)
def test_the_suite_passes_for_an_ordinary_user(name, suites, request):
    need_bubblewrap()
    need_root("to become another user")
    variables = {}
    if name == "docker":
        engine = request.getfixturevalue("engine")
        os.chown(engine.socket, 0, UID)
        variables = {
            "SPAR_TEST_ENGINE_PROVIDED": 1,
            "SPAR_DOCKER_IMAGE": os.environ["SPAR_DOCKER_IMAGE"],
        }
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.chown(home, UID, UID)
        command = [sys.executable, "-m", "pytest", "-q", "--no-skips", "-k", name, "-m", "not root"]
        command += ["-p", "no:cacheprovider", "-p", "no:django"]
        command += [f"tests/sandbox/test_{suite}.py" for suite in suites.split()]
        environment = clean_environment(HOME=home, TMPDIR=home, USER="worker", **variables)
        finished = subprocess.run(
            [*as_ordinary_user(), *command],
            cwd=ROOT,
            env=environment,
            capture_output=True,
            text=True,
        )
    assert finished.returncode == 0, finished.stdout + finished.stderr
