"""Each starter reads a parameter in the way that the manual shows."""

import re
from pathlib import Path

import pytest

from matches import packages
from matches.packages.builds.builder import read_launch
from matches.packages.checks.start import find_start_problem
from matches.packages.starters import read_starter
from sandbox import open_sandbox
from spades import Rules
from tests.packages.test_starters import LANGUAGES
from tests.sandbox_needs import need_language
from tests.support import ROOT

MANUAL = (ROOT / "docs/tuning.md").read_text()
# What ends the program unless the expression has the manual's default.
ASSERTIONS = {
    "python": "assert {} == 0.3",
    "javascript": "if ({} !== 0.3) process.exit(1);",
    "typescript": "if ({} !== 0.3) process.exit(1);",
    "c": "if ({} != 0.3) exit(1);",
    "cpp": "if ({} != 0.3) std::exit(1);",
    "java": 'default -> {{ if ({} != 0.3) System.exit(1); yield new Json("ready"); }} //',
    "go": "if {} != 0.3 {{ panic(1) }}",
    "rust": '"hello" if ({}) != 0.3 => panic!(),',
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_manuals_expression_gives_the_value(language, tmp_path):
    need_language(language)
    row = re.search(rf"^\| `{language}` \| `(.*?)` \| (?:`(.*?)`)?", MANUAL, re.MULTILINE)
    assertion = ASSERTIONS[language].format(row[1]) + ("" if language == "java" else "\n")
    for file in read_starter(language):
        code = b"".join(file.content).decode()
        code = re.sub(r'(//|#) Answer "hello".*\n', lambda _: assertion, code)
        code = re.sub(r"(interface Request|Request struct) \{\n", rf"\g<0>{row[2]}\n", code)
        Path("mine", file.name).parent.mkdir(parents=True, exist_ok=True)
        Path("mine", file.name).write_text(code)
    Path("mine/bot.toml").write_text(re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1])
    source = packages.load("mine", tmp_path / "source")
    with open_sandbox("bubblewrap") as sandbox:
        result = packages.build(source.folder, tmp_path / "built", sandbox)
        assert result.ok, result.log
        program = packages.program(tmp_path / "built", tmp_path)
        defaults = read_launch(tmp_path / "built").params
        problems = [
            find_start_problem(program, Rules(), sandbox, lambda: False, params=params)
            for params in (defaults, defaults | {"nil_risk": 0.4})
        ]
    assert problems[0] == ""
    assert "did not start" in problems[1]
