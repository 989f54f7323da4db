import inspect
import os
import subprocess
import sys

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from spar.cli import app
from tests.support import ROOT, spar

COMMANDS = {name: each for name, each in get_command(app).commands.items() if not each.hidden}
SLOW_IMPORTS = {
    *("arena", "celery", "django", "docker", "httpx", "msgspec", "networkx", "numpy"),
    *("ranking", "rich", "sandbox", "scipy", "spades", "viewer"),
}
LIST_IMPORTS = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from spar.cli import main
main()
"""


def invoke(*arguments):
    return CliRunner().invoke(app, arguments, prog_name="spar")


@pytest.mark.parametrize("arguments", [["--help"], ["up", "--help"]])
def test_help_imports_no_large_library(arguments):
    command = [sys.executable, "-c", LIST_IMPORTS, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {module.partition(".")[0] for module in result.stderr.split()}
    assert "typer" in imported
    assert imported & SLOW_IMPORTS == set()


@pytest.mark.parametrize("arguments", [[], ["--help"], ["-h"], ["help"], ["help", "nonsense"]])
def test_the_overview_shows_each_command_with_its_whole_summary(arguments):
    result = invoke(*arguments)
    assert result.exit_code == 0
    rows = [line.split(maxsplit=1) for line in result.stdout.splitlines()]
    for name, command in COMMANDS.items():
        assert [name, inspect.cleandoc(command.help).splitlines()[0]] in rows


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_explains_all_its_options_and_arguments(name):
    assert [parameter.name for parameter in COMMANDS[name].params if not parameter.help] == []
    result = invoke("help", name)
    assert result.stdout.startswith(f"Usage: spar {name} [OPTIONS]")
    assert result.stdout == invoke(name, "-h").stdout


def test_the_manual_names_every_command():
    manual = (ROOT / "docs" / "commands.md").read_text()
    assert [name for name in COMMANDS if f"`spar {name}" not in manual] == []


def test_a_mistyped_command_gets_a_suggestion():
    result = spar("macth")
    assert result.returncode == 2
    assert "Did you mean 'match'?" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "passed_on"),
    [
        ([], ["help"]),
        (["backup", "--help"], ["backup", "--help"]),
        (["shell", "-c", "1", "--data", "x", "-h"], ["shell", "-c", "1", "--data", "x", "-h"]),
        (["changepassword", "--", "-ada"], ["changepassword", "--", "-ada"]),
        (["--version"], ["--version"]),
    ],
)
def test_manage_passes_its_arguments_to_django(arguments, passed_on, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr("django.core.management.execute_from_command_line", calls.append)
    monkeypatch.setattr("os.environ", dict(os.environ))
    assert invoke("manage", "--data", str(tmp_path), *arguments).exit_code == 0
    assert calls == [["spar manage", *passed_on]]
