"""`--entry` on the commands."""

import pytest

from spar.errors import CommandError, UsageError
from spar.local_bots import prepare_bots
from tests.packages.archives import write_files
from tests.support import SHORTEST_BOT, spar

TWO_PROGRAMS = {"src/pike.py": SHORTEST_BOT, "perch.py": SHORTEST_BOT, ".env": ""}


@pytest.fixture(autouse=True)
def projects(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    write_files(TWO_PROGRAMS, tmp_path / "two")
    write_files({"bot.py": SHORTEST_BOT, "perch.py": SHORTEST_BOT}, tmp_path / "usual")


@pytest.mark.parametrize(
    ("bots", "entries", "expected"),
    [
        ("two two", "src/pike.py perch.py", {"pike": "src/pike.py", "perch": "perch.py"}),
        ("two two", "perch.py", {"two": "perch.py", "two-2": "perch.py"}),
        ("usual two", "src/pike.py", {"usual": "bot.py", "two": "src/pike.py"}),
        ("usual two", "two/perch.py", {"usual": "bot.py", "two": "perch.py"}),
        ("house:random two", "pike.py", {"random": "bot.py", "two": "src/pike.py"}),
    ],
)
def test_each_entry_goes_to_a_bot_that_has_the_file(bots, entries, expected):
    prepared = prepare_bots(bots.split(), "none", entries.split())
    assert {bot.name: bot.program.command[-1] for bot in prepared} == expected


def test_an_entry_that_no_bot_has_is_an_error():
    with pytest.raises(UsageError, match=r"--entry pike\.py"):
        prepare_bots(["usual"], "none", ["pike.py"])


def test_without_an_entry_the_programs_are_listed():
    with pytest.raises(CommandError, match=r"'src/pike\.py'.*--entry"):
        prepare_bots(["two"], "none")


def test_the_check_names_the_entry_and_what_it_left_out(tmp_path):
    options = ["--entry", "src/pike.py", "--sandbox", "none", "--set", "max_rounds=1"]
    result = spar("check", tmp_path / "two", *options, "--bank-ms", "60000")
    assert result.returncode == 0, result.stdout
    assert "entry file is src/pike.py. Left out as hidden or generated: '.env'." in result.stdout
    assert "house:rulebook --entry src/pike.py" in result.stdout
