"""What happens on a system as old as Ubuntu 22.04, with Python 3.10 and bubblewrap 0.6."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from matches.clock import Clock
from matches.referee import play_table
from matches.settings import MatchSettings, RunnableBot
from sandbox import Program, open_sandbox
from spades import Rules
from tests.support import ROOT, need, skip_for


@pytest.fixture(scope="module")
def old_python():
    python = need("python3.10", "python3.10")
    # pyenv has a launcher for every version, even for one that is not active.
    if subprocess.run([python, "--version"], capture_output=True).returncode:
        skip_for("python3.10")
    return python


@pytest.fixture
def run_with_bubblewrap(tmp_path):
    def run(version, *command):
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho bubblewrap {version}")
        (tmp_path / "bwrap").chmod(0o755)
        environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "MAKEFLAGS": ""}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


def test_make_says_what_to_do_before_it_installs_anything(
    old_python, run_with_bubblewrap, tmp_path
):
    for name in ("Makefile", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    result = run_with_bubblewrap("0.6.1", need("make", "make"), "setup", f"PYTHON={old_python}")
    assert result.returncode != 0
    assert "needs Python 3.11" in result.stderr and "bubblewrap is 0.6.1" in result.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize(
    ("version", "warns"), [("0.7.0", True), ("0.8.0", False), ("0.11.0", False)]
)
def test_an_old_bubblewrap_is_only_a_warning(run_with_bubblewrap, version, warns):
    result = run_with_bubblewrap(version, ROOT / "scripts/check-machine", sys.executable)
    assert (result.returncode, "0.8 or later" in result.stderr) == (0, warns)


@pytest.mark.parametrize(
    "names", [("house/rulebook", "house/search"), ("house/counter", "starters/python")]
)
def test_bots_that_import_the_engine_play_on_python_3_10(old_python, names):
    environment = {"PYTHONPATH": "/engine", "PYTHONDONTWRITEBYTECODE": "1"}
    folders = {"/engine": ROOT, "/python": Path(old_python).parent}
    command = ["/python/python3.10", "bot.py"]
    bots = [
        RunnableBot(name, Program(command, folders | {"/bot": ROOT / "bots" / name}, environment))
        for name in names
    ]
    settings = MatchSettings(Rules(max_rounds=1), Clock(move_ms=60_000, bank_ms=0), "seed")
    with open_sandbox("none") as sandbox:
        [game] = play_table(settings, bots, range(1, 2), 0, sandbox)
    assert list(game.replay.result.faults) == [], game.logs
