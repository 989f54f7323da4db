"""Which program in a project is the bot. Spar must choose the right one, or ask."""

import io

import pytest

from matches import packages
from matches.packages.layouts.recipe import detect_recipe
from tests.packages.archives import make_zip, read_files, write_files
from tests.support import ROOT, SHORTEST_BOT

PY = SHORTEST_BOT
STARTER = (ROOT / "bots/starters/python/bot.py").read_text()
GUARD = '\nif __name__ == "__main__":\n    main()\n'
JS = 'require("readline").createInterface({input: process.stdin}).on("line", (m) => m.legal);'
C = 'int main(void) { fgets(line, 99, stdin); strstr(line, "legal"); }'
GO = 'package main\nfunc main() { read(os.Stdin, "legal") }'
RUST = 'fn main() { read(std::io::stdin(), "legal"); }'
JAVA = 'class %s { public static void main(String[] a) { read(System.in, "legal"); } }'
REFEREE = 'child = Popen(command, stdin=PIPE)\nchild.stdin.write({"legal": []})' + GUARD
ELF = b'\x7fELF\0"legal"'
JAR = make_zip({"META-INF/MANIFEST.MF": "Main-Class: Pike\n", "Pike.class": ""})
CARGO = '[package]\nname = "pike"\n'

# The first file of each project is its bot.
CHOSEN = {
    "a training script": {"pike.py": PY + GUARD, "train.py": "import pike" + GUARD},
    "a script that imports an unguarded bot": {"pike.py": PY, "evaluate.py": "import pike"},
    "a deeper file that imports the bot": {"main.py": PY, "cards.py": "", "a/x.py": "import main"},
    "a file beside the bot that imports it": {"bot.py": PY, "debug.py": "import bot"},
    "a tool that requires the bot": {"index.js": JS, "tools/x.js": 'require("../index")'},
    "setup.py": {"src/pike.py": PY, "setup.py": "setup()" + GUARD},
    "a game for a person": {"pike.py": PY, "cli/play.py": 'input(f"Play one of {legal}: ")'},
    "a web page": {"pike.py": PY, "web/index.js": "show(game.legal)"},
    "a referee": {"src/pike.py": PY, "arena.py": REFEREE},
    "stdin in a comment": {"src/pike.py": PY, "notes.py": '# stdin has "legal"\n' + GUARD},
    "stdin in a docstring": {"src/pike.py": PY, "notes.py": '"""stdin, legal"""' + GUARD},
    "a kit": {"Pike.py": "import kit", "kit/__init__.py": "from .io import *", "kit/io.py": PY},
    "a function named like the bot": {
        "run.py": "from kit import run",
        "kit/__init__.py": "from .wire import run",
        "kit/wire.py": PY,
    },
    "a class in bot.py": {"run.py": "import bot\n" + PY, "bot.py": "class Bot: pass"},
    "a launcher": {"main.py": "import bot", "bot.py": PY},
    "a launcher of a deeper program": {"go.py": "import src.pike", "src/pike.py": PY + GUARD},
    "a bot.py that starts another": {"bot.py": "run(['node', 'e.js'])" + GUARD, "e.js": JS},
    "a usual name": {"bot.py": PY, "rival.py": PY, "src/other.py": PY},
    "a usual name in src": {"src/main.py": PY, "random_player.py": PY},
    "a package": {"pike/__main__.py": PY, "opponent.py": PY},
    "a package in src": {"src/pike/__main__.py": PY, "tests/test_a.py": PY, "README": ""},
    "a folder of opponents": {"pike.py": PY, "opponents/perch.py": PY},
    "opponents with their own settings": {"bot.py": PY, "rivals/a/bot.toml": "", "rivals/a/a.c": C},
    "a deeper opponent": {"pike.py": PY, "bots/random_bot.py": PY},
    "an old version": {"bot.py": PY, "old/bot.py": PY},
    "a copy in a folder": {"pike.py": PY, "monday/pike.py": PY},
    "pyproject.toml": {
        "src/pike/cli.py": PY,
        "perch.py": PY,
        "pyproject.toml": '[project.scripts]\npike = "pike.cli:main"',
    },
    "a notebook beside its export": {"pike.py": PY, "pike.ipynb": PY},
    "package.json's main": {"src/a.js": JS, "b.js": JS, "package.json": '{"main": "./src/a"}'},
    "package.json's start": {
        "src/a.js": JS,
        "index.js": JS,
        "package.json": '{"main": "index.js", "scripts": {"start": "node src/a.js"}}',
    },
    "a file that the start script loads first": {
        "a.js": JS,
        "b.js": JS,
        "package.json": '{"scripts": {"start": "node -r ./b.js a.js"}}',
    },
    "npm's default main": {"a.js": JS, "package.json": '{"main": "index.js"}'},
    "a main that is a library": {
        "a.js": 'require("./index")',
        "index.js": f"module.exports = () => {JS}",
        "package.json": '{"main": "index.js"}',
    },
    "a main that tsc makes": {"src/a.ts": JS, "b.ts": JS, "package.json": '{"main": "dist/a.js"}'},
    "compiled TypeScript": {"dist/index.js": JS, "src/index.ts": JS},
    "a configuration file": {"src/a.ts": JS, "jest.config.js": "module.exports = {}"},
    "node_modules": {"x.js": "", "node_modules/y/index.js": JS},
    "a benchmark script": {"src/pike.cpp": C, "bench.py": GUARD},
    "main in a comment": {"pike.c": C, "cards.c": '/* main() reads stdin and "legal" */'},
    "a Makefile": {"pike.c": C, "perch.c": C, "Makefile": "pike: pike.o"},
    "CMakeLists.txt": {"a/x.cc": C, "y.cc": C, "CMakeLists.txt": "add_executable(b a/x.cc)"},
    "CMake's own test programs": {"pike.c": C, "build/CMakeFiles/3/CompilerId.c": C},
    "an executable from an earlier build": {"pike.c": C, "bot": ELF},
    "Go's commands": {"cmd/pike/main.go": GO, "cmd/random/main.go": GO, "go.mod": ""},
    "Cargo's other targets": {
        "src/main.rs": RUST,
        "src/bin/perch.rs": RUST,
        "build.rs": "fn main() {}",
        "Cargo.toml": CARGO,
    },
    "Cargo's default-run": {
        "src/bin/a.rs": RUST,
        "src/main.rs": RUST,
        "Cargo.toml": CARGO + 'default-run = "a"',
    },
    "pom.xml": {
        "src/main/java/com/example/Pike.java": JAVA % "Pike",
        "src/main/java/com/example/Main.java": JAVA % "Main",
        "pom.xml": "<mainClass>com.example.Pike</mainClass>",
    },
    "build.gradle": {
        "app/src/main/java/Pike.java": JAVA % "Pike",
        "app/src/main/java/Perch.java": JAVA % "Perch",
        "app/build.gradle": "application { mainClass = 'Pike' }",
        "gradle/wrapper/gradle-wrapper.jar": JAR,
    },
    "a jar": {"pike.jar": JAR, "lib/json.jar": JAR, "plot.py": GUARD},
    "an executable": {"pike": ELF, "libm.so.6": ELF, "plot.py": GUARD},
    "a script's engine": {"pike.py": PY + "run('./engine')", "engine": ELF},
    "a friend's project in a folder": {
        "bot.py": PY,
        "perch/src/main.rs": RUST,
        "perch/Cargo.toml": CARGO,
    },
    "a project in a folder, above its opponents": {
        "pike/a.js": JS,
        "pike/b.js": JS,
        "pike/package.json": '{"main": "a.js"}',
        "opponents/perch.py": PY,
    },
    "a tool in another language": {"pike.py": PY, "plot.R": "plot(x)"},
}

ASKED = {
    "two equals": {"a.py": PY, "b.py": PY},
    "two files with no sign": {"a.py": "", "b.py": ""},
    "two usual names": {"bot.py": PY, "main.py": PY},
    "a starter that was kept as it is": {"pike.py": PY, "bot.py": STARTER},
    "a modest name": {"src/greedy.py": PY, "perch.py": PY},
    "two languages": {"bot.py": PY, "bot.c": C},
    "a project beside another bot": {"pike.py": PY, "perch/a.c": C, "perch/Makefile": "a: a.o"},
    "a Makefile beside bot.py": {"bot.py": PY, "perch.c": C, "Makefile": "perch: perch.o"},
    "two versions": {"v1/bot.py": PY, "v2/bot.py": PY},
    "a usual name in an old version": {"mine.py": PY, "old/bot.py": PY},
    "a usual name in a rival's folder": {"pike.py": PY, "perch/bot.py": PY},
    "an opponent beside the bot": {"pike.py": PY, "random_player.py": PY},
    "an opponent above the bot": {"src/pike.py": PY, "random_player.py": PY},
    "an opponent with any name": {"src/pike.py": PY, "perch.py": PY},
    "an opponent that uses the bot": {"src/pike.py": PY + GUARD, "perch.py": "import pike\n" + PY},
    "an opponent above a compiled bot": {"src/pike.cpp": C, "perch.py": PY},
    "an opponent beside a jar": {"pike.jar": JAR, "perch.py": PY},
    "an opponent beside an executable": {"pike": ELF, "perch.py": PY},
    "an opponent beside Kotlin": {"Pike.kt": 'readLine(); "legal"', "perch.py": PY},
    "an opponent beside an unusual bot": {"pike.js": "onLine((m) => m.legal)", "dummy.js": JS},
}


@pytest.mark.parametrize("layout", CHOSEN)
def test_the_bot_is_found(unpack, layout):
    files = CHOSEN[layout]
    source = unpack(files)
    assert source.found_entry == next(iter(files))
    # A worker finds the same entry file in the stored source.
    assert detect_recipe(source.folder).entry.path == source.entry


@pytest.mark.parametrize("layout", ASKED)
def test_the_author_is_asked_if_two_programs_could_be_the_bot(unpack, layout):
    with pytest.raises(packages.AmbiguousEntryError, match="--entry") as asked:
        unpack(ASKED[layout])
    programs = [path for path in ASKED[layout] if not path.endswith("Makefile")]
    assert sorted(asked.value.candidates) == sorted(programs)


def test_the_programs_that_were_passed_over_are_named(unpack):
    [note] = unpack(CHOSEN["a folder of opponents"]).notes
    assert "not used as the bot: 'opponents/perch.py'" in note


def test_a_manifest_that_cannot_be_read_is_named(unpack):
    [note] = unpack({"a.js": JS, "package.json": '{"main": "a.js",}'}).notes
    assert note.startswith("package.json is not valid")


def choose(files, entry, into):
    return packages.unpack(io.BytesIO(make_zip(files)), "bot.zip", into, entry)


def test_each_choice_is_its_own_version_and_reaches_the_worker(new_path):
    files = ASKED["an opponent above the bot"]
    sources = [choose(files, entry, new_path()) for entry in files]
    assert [detect_recipe(source.folder).entry.path for source in sources] == list(files)
    assert sources[0].digest != sources[1].digest
    # Release 0.1 takes the file nearest to the top.
    assert [source.needs_new_worker for source in sources] == [True, False]


@pytest.mark.parametrize("entry", ["src/b.py", "./src\\B.PY", "mybot/src/b.py", "b.py"])
def test_a_choice_may_be_typed_in_any_usual_way_and_overrides_bot_toml(new_path, entry):
    files = {"a.py": PY, "src/b.py": PY, "bot.toml": "entry = 'a.py'"}
    assert choose(files, entry, new_path()).entry == "src/b.py"


@pytest.mark.parametrize("extra", [{}, {"b.py": PY, "bot.toml": "run = 'python3 a.py'"}])
def test_a_choice_that_cannot_be_followed_is_refused(new_path, extra):
    with pytest.raises(packages.UnknownEntryError):
        choose({"a.py": PY} | extra, "b.py", new_path())


def test_an_upload_cannot_bring_its_own_record_of_the_entry_file(unpack):
    source = unpack({"bot.py": PY, "a.py": PY, ".spar.json": '{"entry": "a.py"}'})
    assert read_files(source.folder).keys() == {"bot.py", "a.py"}


@pytest.mark.parametrize(
    ("stored", "entry"),
    [
        ({"perch.py": PY, "src/pike.py": PY}, "perch.py"),
        ({"bot.js": JS, "src/a.js": JS, "package.json": '{"main": "src/a.js"}'}, "bot.js"),
        ({"a.js": JS, "index.ts": JS}, "a.js"),
    ],
)
def test_a_source_that_release_0_1_stored_keeps_its_entry_file(new_path, stored, entry):
    assert detect_recipe(write_files(stored, new_path())).entry.path == entry


@pytest.mark.parametrize(
    ("files", "is_new"),
    [
        ({"pike.py": PY.replace("\n", "\r\n"), "data.txt": ""}, False),
        ({"pike.c": C, "cards.c": ""}, False),
        ({"pike/__main__.py": "from . import a\n" + PY, "README": ""}, True),
        ({"a.py": PY, "bot.toml": "run = 'python a.py'"}, True),
        ({"pike.c": C, "Makefile": ""}, True),
        ({"src/main.rs": RUST, "src/lib.rs": "", "Cargo.toml": CARGO}, True),
        ({"Pike.java": JAVA % "Pike", "resources/a.txt": ""}, True),
        ({"pike.jar": JAR}, True),
    ],
)
def test_a_worker_of_release_0_1_gets_only_what_it_builds_correctly(unpack, files, is_new):
    assert unpack(files).needs_new_worker == is_new


@pytest.mark.parametrize("starter", sorted(set(packages.STARTERS) - {"typescript"}))
def test_a_worker_of_release_0_1_still_gets_its_starters(unpack, starter):
    assert not unpack(packages.starter_zip(starter)).needs_new_worker


@pytest.mark.parametrize(
    ("files", "cause", "advice"),
    [
        ({"Main.kt": "fun main() {}", "Json.java": "class Json {}"}, "Kotlin", "runnable jar"),
        ({"pike.ipynb": "{}", "cards.py": ""}, "notebook", "export"),
        ({"Program.cs": ""}, "C#", "Linux executable"),
        ({"pike.rb": 'STDIN.each { "legal" }', "plot.py": GUARD}, "Ruby", "operator"),
        ({"pike.exe": "MZ"}, "Windows program", "source code"),
        ({"pike.jar": make_zip({"Pike.class": ""})}, "no main class", "Main-Class"),
    ],
)
def test_what_is_unsupported_is_named_with_what_to_do(get_refusal, files, cause, advice):
    message = get_refusal(files)
    assert repr(next(iter(files))) in message
    assert cause in message
    assert advice in message


def test_the_question_names_a_manifest_that_should_have_answered_it(unpack):
    with pytest.raises(packages.AmbiguousEntryError, match=r"package\.json is not valid") as asked:
        unpack({"a.js": JS, "b.js": JS, "package.json": '{"main": "a.js",}'})
    assert "package.json is not valid" in asked.value.question
