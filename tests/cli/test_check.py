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


def test_a_sound_bot_gets_the_whole_checklist(check):
    done = check({"Min bøt.PY": SHORTEST_BOT}, *SHORT)
    assert done.returncode == 0, done.stdout + done.stderr
    steps = ["unpack", "build", "start", "bid", "play", "whole game", "next game", "time"]
    assert re.findall(r"^  ok  (.+?)  ", done.stdout, re.MULTILINE) == steps
    assert "starts at Min bøt.py (run as bot.py)" in done.stdout
    assert "mybot passes" in done.stdout
    assert done.stdout.rstrip().endswith(f"house:rulebook {' '.join(SHORT[:2])}")


def test_a_failure_shows_request_reply_log_and_mend_and_cannot_steer_the_terminal(check):
    bot = (
        SHORTEST_BOT.replace('random.choice(message["legal"])', '"ready"')
        + '        print("\\x1b[2J[bold]oops", file=sys.stderr, flush=True)\n'
    )
    done = check({"bot.py": bot}, *SHORT)
    assert done.returncode == 1
    assert "FAIL  bid" in done.stdout
    assert json.loads(re.search(r"It was sent:\n(.*)", done.stdout)[1])["type"] == "bid"
    assert 'It replied:\n{"id": 2, "action": "ready"}' in done.stdout
    assert "\\x1b[2J[bold]oops" in done.stdout and "\x1b" not in done.stdout
    assert "The likely mend:" in done.stdout


@pytest.mark.parametrize(
    ("files", "step", "cause"),
    [
        ({"a.py": SHORTEST_BOT, "b.py": SHORTEST_BOT}, "unpack", "'a.py', 'b.py'"),
        ({"a.py": "1 / 0", "bot.toml": "build = 'python3 a.py'"}, "build", "ZeroDivisionError"),
    ],
)
def test_json_is_one_document_also_when_the_bot_never_gets_to_play(check, files, step, cause):
    done = check(files, "--json")
    checklist = json.loads(done.stdout)
    assert (done.returncode, checklist["ok"]) == (1, False)
    assert checklist["steps"][-1] == {"name": step, "ok": False, "detail": ""}
    assert cause in checklist["failure"]["message"] + checklist["failure"]["stderr"]


def test_a_locale_that_cannot_spell_a_name_is_told_its_mend(check):
    done = check({"bøt.py": SHORTEST_BOT}, LC_ALL="C", PYTHONUTF8=0, PYTHONCOERCECLOCALE=0)
    assert done.returncode == 1
    assert "Set PYTHONUTF8=1" in done.stdout


def test_a_bot_that_is_not_there_is_a_wrong_call(tmp_path):
    done = spar("check", tmp_path / "gone.py", "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "gone.py" in done.stderr


def test_the_docs_example_of_adding_a_language_works(check, tmp_path):
    need_in_sandbox("perl", "perl")
    table = re.search(r"```toml\n(\[perl].*?)```", (ROOT / "docs/bots.md").read_text(), re.DOTALL)
    (tmp_path / "more.toml").write_text(table[1])
    done = check({"x.pl": PERL_BOT}, *SHORT, SPAR_LANGUAGES=tmp_path / "more.toml")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Perl, 1 file" in done.stdout


def test_a_table_that_cannot_be_read_is_one_clear_line(check, tmp_path):
    done = check({"bot.py": SHORTEST_BOT}, SPAR_LANGUAGES=tmp_path / "gone.toml")
    assert done.returncode == 1
    assert re.fullmatch(r"SPAR_LANGUAGES: .*gone.toml cannot be read: .*\n", done.stderr)
