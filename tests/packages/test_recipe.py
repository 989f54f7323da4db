"""Finding a bot's language, and reading bot.toml."""

import pytest

from matches.packages.layouts.recipe import detect_recipe
from tests.support import SHORTEST_BOT

GUARD = '\nif __name__ == "__main__": pass\n'
C_MAIN = "int main(void) { return 0; }"
TWO_BOTS = {"a.py": SHORTEST_BOT, "b.py": SHORTEST_BOT}

FOUND = [
    ({"x.py": ""}, "python", "x.py"),
    ({"x.JS": ""}, "javascript", "x.js"),
    ({"x.mjs": ""}, "javascript", "x.mjs"),
    ({"x.ts": ""}, "typescript", "x.ts"),
    ({"x.c": C_MAIN, "cards.c": "", "cards.h": ""}, "c", "x.c"),
    ({"x.cc": C_MAIN, "json.c": ""}, "cpp", "x.cc"),
    ({"x.go": "func main() {}", "cards.go": ""}, "go", "x.go"),
    ({"Cargo.toml": "", "src/main.rs": "fn main() {}"}, "rust", "src/main.rs"),
    ({"x.py": "import json, numpy as np"}, "python-numpy", "x.py"),
    ({"x.py": "import numpy", "requirements.txt": "numpy"}, "python", "x.py"),
    ({"x.py": SHORTEST_BOT, "net.py": "from numpy import dot"}, "python-numpy", "x.py"),
    ({"x.py": "try:\n    import numpy\nexcept ImportError: pass"}, "python", "x.py"),
    ({"x.py": SHORTEST_BOT, "test_x.py": "import numpy" + GUARD}, "python", "x.py"),
    (TWO_BOTS | {"bot.toml": "entry = 'B.PY'"}, "python", "b.py"),
    (TWO_BOTS | {"bot.toml": "entry\xa0= 'b.py'"}, "python", "b.py"),
    ({"a.py": SHORTEST_BOT, "b.c": C_MAIN, "bot.toml": "language = 'C'"}, "c", "b.c"),
    ({"a/b.py": "", "bot.toml": r"entry = '.\a\b.py'"}, "python", "a/b.py"),
    ({"a/b.py": "", "bot.toml": r'entry = "a\b.py"'}, "python", "a/b.py"),
    ({"x.py": SHORTEST_BOT, "old.py.txt": SHORTEST_BOT}, "python", "x.py"),
    (TWO_BOTS | {"ø.py": "", "bot.toml": "# Søk 🙂\rentry = 'ø.py'"}, "python", "ø.py"),
    (TWO_BOTS | {"bot.toml": "# Søk\nentry = 'b.py'".encode("cp1252")}, "python", "b.py"),
    ({"x.py.txt": SHORTEST_BOT}, "python", "x.py"),
    ({"a.py": "import numpy", "bot.toml": "language = 'python3'"}, "python-numpy", "a.py"),
    ({"a.cpp": "", "b.c": "", "bot.toml": "build = 'make'\nrun = './a'"}, "cpp", ""),
    ({"a.py": "", "b.js": "", "bot.toml": "run = 'node b.js'"}, "javascript", ""),
    ({"a.py": "", "bot.toml": "run = ['sh', '-c', 'python3 a.py ${X}']"}, "python", ""),
    ({"a.py": "", "b.js": "", "bot.toml": "run = 'python a.py'"}, "python", ""),
    ({"a.rs": "", "bot.toml": "build = 'cargo build'\nrun = 'target/debug/a'"}, "rust", ""),
    ({"bot": b"\x7fELF", "bot.toml": "run = './bot --fast'"}, "binary", ""),
]


@pytest.mark.parametrize(("files", "language", "entry"), FOUND)
def test_the_language_is_found(unpack, files, language, entry):
    source = unpack(files)
    assert (source.language, source.entry) == (language, entry)


def test_a_command_may_be_text_or_a_list_and_an_empty_build_is_none(unpack):
    source = unpack({"a.c": "", "bot.toml": "build = []\nrun = './a \"two words\"'"})
    assert detect_recipe(source.folder)[2:4] == ((), ("./a", "two words"))
    assert not source.compiled


def test_a_script_with_a_build_of_its_own_counts_as_compiled(unpack):
    assert unpack({"a.py": "", "bot.toml": "build = 'python3 tables.py'"}).compiled


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ("language = python", "quotation marks"),
        ("language = “python”", "straight quotation marks"),
        (r'run = "python3 src\main.py"', "with /"),
        ("langauge = 'python'", "Did you mean language?"),
        ("[bot]\nlanguage = 'python'", "no [heading]"),
        ("language = 'cobol'", "'cobol'. Choose one of python"),
        ("```toml\nlanguage = 'python'\n```", "backticks"),
        ("language = 3", "must be text"),
        ("entry = 'gone.py'", "'gone.py', but the bot's files are 'bot.py'"),
        ("entry = '../bot.py'", "points outside"),
        ("entry = 'start'", "cannot tell the language of 'start'"),
        ("language = 'go'", "no source file"),
        ("run = []", "is empty"),
        ("run = [1]", "must be a command"),
        ('run = ["python3", "\\u0000"]', "null"),
        ("run = 'python3 \"bot.py'", "unclosed quotation mark"),
        ("build = 'make && strip bot'", '"sh", "-c"'),
        ("run = 'start'", "Write './start'"),
        ("run = 'ruby bot.rb'", "'ruby', which may not be installed on a worker for Python"),
        ("run = '/usr/bin/ruby bot.rb'", "may not be installed"),
        ("run = '../usr/bin/ruby bot.rb'", "may not be installed"),
        (
            "language = 'python'\nbuild = 'gcc x.c'",
            "'gcc', which may not be installed on a worker for Python",
        ),
        (b"\x89PNG\0\1", "not a text file"),
    ],
)
def test_an_invalid_bot_toml_is_refused_with_a_hint(get_refusal, manifest, cause):
    assert cause in get_refusal({"bot.py": SHORTEST_BOT, "start": "", "bot.toml": manifest})


def test_commands_that_show_no_language_must_state_one(get_refusal):
    assert 'language = "c"' in get_refusal({"bot": "#!/bin/sh", "bot.toml": "run = './bot'"})
