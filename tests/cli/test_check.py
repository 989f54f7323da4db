import json
import re

import pytest

from tests.packages.archives import write_files
from tests.sandbox_needs import need_bubblewrap, need_in_sandbox
from tests.support import ROOT, SHORTEST_BOT, spar

SHORT = ["--set", "max_rounds=1", "--bank-ms", "60000"]

PERL_BOT = r"""
$| = 1;
while (<STDIN>) {
    my ($id) = /"id":(\d+)/;
    print qq({"id":$id,"action":$1}\n) if /"legal":\[([^],]+)/;
}
"""


@pytest.fixture
def check(tmp_path):
    need_bubblewrap()

    def check(files, *arguments, **variables):
        folder = write_files(files, tmp_path / "mybot")
        return spar("check", folder, *arguments, env={"XDG_CACHE_HOME": tmp_path, **variables})

    return check


def test_a_correct_bot_passes_every_step(check):
    result = check({"Min bøt.PY": SHORTEST_BOT}, *SHORT)
    assert result.returncode == 0, result.stdout + result.stderr
    steps = ["unpack", "build", "start", "bid", "play", "whole game", "next game", "time"]
    assert re.findall(r"^  ok  (.+?)  ", result.stdout, re.MULTILINE) == steps
    assert "entry file is Min bøt.PY. 'Min bøt.PY' is renamed to 'Min bøt.py'" in result.stdout
    assert "mybot passed the check" in result.stdout
    assert result.stdout.rstrip().endswith(f"house:rulebook {' '.join(SHORT[:2])}")


def test_a_failure_shows_the_request_reply_log_and_hint_with_control_codes_escaped(check):
    bot = (
        SHORTEST_BOT.replace('random.choice(message["legal"])', '"ready"')
        + '        print("\\x1b[2J[bold]oops", file=sys.stderr, flush=True)\n'
    )
    result = check({"bot.py": bot}, *SHORT)
    assert result.returncode == 1
    assert "FAIL  bid" in result.stdout
    assert (
        json.loads(re.search(r"The request to the bot:\n(.*)", result.stdout)[1])["type"] == "bid"
    )
    assert 'reply:\n{"id": 2, "action": "ready"}' in result.stdout
    assert "\\x1b[2J[bold]oops" in result.stdout and "\x1b" not in result.stdout
    assert re.search(r"How to fix it:\n\w", result.stdout)


@pytest.mark.parametrize(
    ("files", "step", "cause"),
    [
        ({"a.py": SHORTEST_BOT, "b.py": SHORTEST_BOT}, "unpack", "'a.py', 'b.py'"),
        ({"a.py": "1 / 0", "bot.toml": "build = 'python3 a.py'"}, "build", "ZeroDivisionError"),
    ],
)
def test_json_is_one_document_also_when_the_bot_never_gets_to_play(check, files, step, cause):
    result = check(files, "--json")
    checklist = json.loads(result.stdout)
    assert (result.returncode, checklist["ok"]) == (1, False)
    assert checklist["steps"][-1] == {"name": step, "ok": False, "detail": ""}
    assert cause in checklist["failure"]["message"] + checklist["failure"]["stderr"]


def test_a_non_ascii_name_in_an_ascii_locale_gets_a_hint(check):
    result = check({"bøt.py": SHORTEST_BOT}, LC_ALL="C", PYTHONUTF8=0, PYTHONCOERCECLOCALE=0)
    assert result.returncode == 1
    assert "Set PYTHONUTF8=1" in result.stdout


def test_a_missing_bot_is_a_usage_error(tmp_path):
    result = spar("check", tmp_path / "gone.py", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert "gone.py" in result.stderr


def test_the_docs_example_of_adding_a_language_works(check, tmp_path):
    need_in_sandbox("perl", "perl")
    table = re.search(r"```toml\n(\[perl].*?)```", (ROOT / "docs/bots.md").read_text(), re.DOTALL)
    (tmp_path / "more.toml").write_text(table[1])
    result = check({"x.pl": PERL_BOT}, *SHORT, SPAR_LANGUAGES=tmp_path / "more.toml")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "written in Perl (1 file" in result.stdout


def test_an_unreadable_language_table_gives_a_one_line_error(check, tmp_path):
    result = check({"bot.py": SHORTEST_BOT}, SPAR_LANGUAGES=tmp_path / "gone.toml")
    assert result.returncode == 1
    assert re.fullmatch(r"SPAR_LANGUAGES: .*gone.toml cannot be read: .*\n", result.stderr)
