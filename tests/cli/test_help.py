import subprocess
import sys

from spar.cli import COMMANDS
from tests.support import ROOT, spar


def test_the_overview_lists_every_command_and_imports_none_of_them():
    script = "import sys; from spar.cli import main; main(); print('typer' in sys.modules)"
    run = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True)
    assert all(f"  {name} " in run.stdout for name in COMMANDS)
    assert run.stdout.endswith("False\n")


def test_the_manual_names_every_command():
    manual = (ROOT / "docs" / "commands.md").read_text()
    assert [name for name in COMMANDS if f"`spar {name}" not in manual] == []


def test_a_commands_help_spells_its_arguments_plainly():
    assert spar("help", "match").stdout.startswith("Usage: spar match [OPTIONS] BOT BOT...\n")


def test_a_mistyped_command_gets_a_suggestion():
    run = spar("macth")
    assert run.returncode == 2
    assert "Did you mean `spar match`?" in run.stderr
