"""What can be tested on Linux of the commands' ways on macOS and Windows."""

import json
import subprocess
import sys

import pytest

from spar.output import join_command
from tests.support import clean_environment

# The standard library is imported first, because it would look for macOS's own modules.
AS_ON_MACOS = """
import multiprocessing.popen_spawn_posix, os, sys, sysconfig, urllib.request
sysconfig.get_config_vars()
sys.platform = "darwin"
del os.fork, os.sched_getaffinity
from spar.cli import main
main()
"""


def test_on_macos_a_match_is_played_with_a_notice_and_without_a_sandbox_or_a_fork():
    arguments = ["match", "house:random", "house:random", "--boards", "1", "--json"]
    arguments += ["--set", "max_rounds=1", "--move-ms", "60000"]
    command = [sys.executable, "-c", AS_ON_MACOS, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, env=clean_environment())
    [notice] = result.stderr.splitlines()
    assert "on macOS, bots run without a sandbox" in notice
    assert [game["result"]["faults"] for game in json.loads(result.stdout)["games"]] == [[], []]


@pytest.mark.parametrize(
    ("platform", "typed"),
    [("linux", r"spar 'a\b.json' 'my bot' 'a&b'"), ("win32", r'spar a\b.json "my bot" "a&b"')],
)
def test_a_command_is_quoted_for_the_systems_shell(platform, typed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        command = join_command(["spar", r"a\b.json", "my bot", "a&b"])
    assert command == typed
