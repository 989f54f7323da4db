"""Ordinary projects build and start without a bot.toml. Each prints 7 if it was built right."""

import subprocess
from pathlib import Path

import pytest

from matches import packages
from matches.packages.builds.builder import read_launch
from tests.packages.archives import read_files, write_files
from tests.sandbox_needs import need_in_sandbox, need_language
from tests.support import skip_for

GUARD = '\nif __name__ == "__main__":\n    '
PACKAGE = {"pike/__init__.py": "", "pike/cards.py": "N = 7"}
PRINT_C = '#include <stdio.h>\n%s\nint main(void) { printf("%%d", %s); }\n'
PRINT_GO = "package main\n%s\nfunc main() { print(%s) }\n"
CARGO = '[package]\nname = "pike"\nversion = "0.1.0"\nedition = "2021"\n'
DEBIAN_CRATES = Path("/usr/share/cargo/registry")


def in_folder(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


LAYOUTS = {
    "python: a package alone": PACKAGE | {"pike/__main__.py": "from pike.cards import N; print(N)"},
    "python: the inside of a package": {"__main__.py": "from .a import N; print(N)", "a.py": "N=7"},
    "python: a package in src, with data": {
        **in_folder("src", PACKAGE),
        "src/pike/__main__.py": "from . import cards\nprint(cards.N * int(open('n.txt').read()))",
        "n.txt": "1",
    },
    "python: a __main__.py that is a script": PACKAGE
    | {"pike/__main__.py": "import cards; print(cards.N)", "README": ""},
    "python: a script outside src": in_folder("src", PACKAGE)
    | {"play.py": f"from pike.cards import N{GUARD}print(N)"},
    "python: imports from src": {
        "src/a.py": f"import src.b{GUARD}print(src.b.N)",
        "src/b.py": "N=7",
    },
    "python: a function in pyproject.toml": {
        **in_folder("src", PACKAGE),
        "src/pike/cli.py": "from .cards import N\ndef go(): print(N)  # stdin\ninput_ = 'legal'",
        "pyproject.toml": '[project.scripts]\npike = "pike.cli:go"',
    },
    "python: a method in pyproject.toml": {
        "cli.py": "class app:\n  def run(): print(7)",
        "pyproject.toml": '[project.scripts]\npike = "cli:app.run"',
    },
    "python: a pickle that names the entry file": {
        "pike.py": f"import pickle\nN = 7{GUARD}print(pickle.load(open('model.pkl', 'rb')))",
        "model.pkl": b"cpike\nN\n.",
    },
    "python: named like a library": {"random.py": "import random; print(random.randint(7, 7))"},
    "python: UTF-16": {"a.py": "print(len('blåbæra'))".encode("utf-16")},
    "javascript: modules with no package.json": {
        "index.js": 'import { n } from "./a.js"; console.log(n);',
        "a.js": "export const n = 7;",
    },
    "javascript: a start script with a library": {
        "src/a.js": 'console.log(String(require("n") + Number(process.argv[2])));',
        "node_modules/n/index.js": "module.exports = 4;",
        "package.json": '{"scripts": {"start": "node src/a.js 3"}, "dependencies": {"n": "1"}}',
    },
    "typescript: data and a main guard": {
        "src/index.ts": 'import { readFileSync } from "fs"; import { Suit } from "./cards.js";\n'
        "if (require.main === module) "
        'console.log(readFileSync(`${__dirname}/../${Suit.S}`, "utf8"));',
        "src/cards.ts": 'export enum Suit { S = "n.txt" }',
        "n.txt": "7",
    },
    "typescript: an imported file with its own data and main guard": {
        "index.ts": 'import { n } from "./brain/read"; console.log(n); // stdin legal',
        "brain/read.ts": 'export const n = require("fs").readFileSync(`${__dirname}/n`, "utf8");\n'
        'if (require.main === module) console.log("self-test");',
        "brain/n": "7",
    },
    "typescript: an imported ES module with its own data": {
        "src/index.ts": 'import { n } from "./brain/read.js"; console.log(n);',
        "src/brain/read.ts": 'import fs from "fs"; import path from "path"; import url from "url";'
        "const __dirname = path.dirname(url.fileURLToPath(import.meta.url));"
        'export const n = fs.readFileSync(path.join(__dirname, "../../n.txt"), "utf8");',
        "n.txt": "7",
    },
    "typescript: top-level await and a library": {
        "index.ts": 'import n from "n"; const text: string = await n; console.log(text);',
        "node_modules/n/index.js": 'module.exports = require("path").basename("a/7");',
    },
    "c: main in a comment and in a self-test": {
        "main.c": PRINT_C % ("int a(void), b(void);", "a() + b()"),
        "a.c": "/* Called by main(). */ int a(void) { return 3; }",
        "b.c": "int b(void) { return 4; }\n#ifdef SELF_TEST\nint main() {}\n#endif\n",
    },
    "c: headers in any folder and any case": {
        "src/main.c": PRINT_C % ('#include "game/a.h"\n#include "B.h"', "A + B"),
        "inc/game/a.h": "#define A 3",
        "src/b.h": "#define B 4",
    },
    "c: an opponent with the same functions": {
        "pike.c": PRINT_C % ("int n(void);", "n()"),
        "n.c": "int n(void) { return 7; }",
        "opponent/perch.c": PRINT_C % ("", "0"),
        "opponent/n.c": "int n(void) { return 0; }",
    },
    "c: a Makefile that builds two programs": {
        "main.c": PRINT_C % ("", "N"),
        "a.c": PRINT_C % ("", "0"),
        "main.o": "from another machine",
        "Makefile": "CC = clang\r\nCFLAGS = -O2 -DN=7\r\nall: a pike\r\n"
        "pike: main.o\r\n\t$(CC) -s -o $@ $^\r\n",
    },
    "c: a Makefile that does not optimise": {
        "main.c": PRINT_C % ("", "__OPTIMIZE__ * N"),
        "Makefile": "bin/pike:\n\tmkdir bin\n\tgcc -DN=7 -o $@ main.c\n",
    },
    "cpp: with C": {
        "main.cpp": PRINT_C % ('extern "C" int n();', "n()"),
        "n.c": "int n(void) { int class = 7; return class; }",
    },
    "cpp: with C that release 0.1 compiled as C++": {
        "main.cpp": PRINT_C % ("int n();", "n()"),
        "n.c": "int n(void) { return 7; }",
    },
}
SLOW_LAYOUTS = {
    "c: with C++": {
        "main.c": PRINT_C % ("int n(void);", "n()"),
        "n.cpp": 'extern "C" int n() { return *new int(7); }',
    },
    "java: Maven's layout with resources": {
        "pom.xml": "<project/>",
        "src/main/java/no/spar/Pike.java": """package no.spar;
            /* One public class per file. */ public class Pike {
class Helper { String text = "}"; }
            public static void main(String[] a) throws Exception {
                System.out.print(Pike.class.getResourceAsStream("/n.txt").read() - '0'); } }""",
        "src/main/java/no/spar/Card.java": "class Card { /* static void main(String[] a) */ }",
        "src/main/java/module-info.java": "module pike {}",
        "src/main/resources/n.txt": "7",
        "src/test/java/PikeTest.java": "import org.junit.Test;",
    },
    "go: build tags, an opponent and a later version": {
        "go.mod": "module pike\n\ngo 1.99.3\n\ntoolchain go1.99.4\n",
        "main.go": PRINT_GO % ('import "pike/cards"', "cards.N + n"),
        "perch.go": PRINT_GO % ("", "0"),
        "n_linux.go": "package main\nconst n = 3",
        "n_windows.go": "package main\nconst n = 0",
        "cards/cards.go": "package cards\nconst N = 4",
    },
    "go: a module in a folder": {
        "README": "",
        "my bot/go.mod": "module pike\n",
        "my bot/cmd/main.go": PRINT_GO % ('import "pike/cards"', "cards.N"),
        "my bot/cards/cards.go": "package cards\nconst N = 7",
    },
}


@pytest.mark.parametrize(
    "layout", [*LAYOUTS, *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW_LAYOUTS)]
)
def test_a_project_builds_and_starts(build, run_built, layout):
    need_language(layout.partition(":")[0])
    result, built = build((LAYOUTS | SLOW_LAYOUTS)[layout])
    assert result.ok, result.log
    assert run_built(built) == "7"


def test_a_package_folder_may_be_given_itself(new_path, sandbox, run_built):
    folder = write_files(LAYOUTS["python: a package alone"], new_path()) / "pike"
    assert packages.build(packages.load(folder, new_path()).folder, built := new_path(), sandbox).ok
    assert run_built(built) == "7"


@pytest.mark.parametrize(
    ("makefile", "cause"),
    [("all:\n\tcl.exe main.c", "Error 127"), ("x:\n\tcc -o x ?.c", "no program from 'main.c'")],
)
def test_a_makefile_that_does_not_build_the_bot_is_passed_over_with_a_note(
    build, run_built, makefile, cause
):
    need_language("c")
    files = {"main.c": PRINT_C % ("", "7"), "a.c": PRINT_C % ("", "0"), "Makefile": makefile}
    result, built = build(files)
    assert run_built(built) == "7"
    [note] = read_launch(built).notes
    assert note.startswith("The build with make failed") and cause in note and note in result.log


def test_a_prebuilt_executable_is_a_bot(build, run_built, unpack):
    need_language("c")
    _, compiled = build({"a.c": PRINT_C % ("", "7")})
    result, built = build({"my pike": (compiled / "bot/bot.out").read_bytes()})
    assert result.ok, result.log
    assert run_built(built) == "7"


@pytest.mark.slow
def test_a_prebuilt_jar_is_a_bot(unpack, new_path, sandbox, run_built):
    need_language("java")
    code = "class Pike { public static void main(String[] a) { System.out.print(7); } }"
    folder = write_files({"Pike.java": code}, new_path())
    script = "javac Pike.java && jar cfe pike.jar Pike Pike.class"
    subprocess.run(["sh", "-c", script], cwd=folder, check=True)
    source = unpack((folder / "pike.jar").read_bytes(), "pike.jar")
    assert not source.compiled
    assert packages.build(source.folder, built := new_path(), sandbox).ok
    assert run_built(built) == "7"


@pytest.mark.slow
def test_cmake_builds_the_target_of_the_entry_file(build, run_built):
    need_in_sandbox("cmake", "cmake")
    lists = """cmake_minimum_required(VERSION 3.10)
        project(pike C)
        add_compile_definitions(N=7)
        add_executable(a tools/a.c)
        add_executable(pike src/main.c)"""
    files = {"src/main.c": PRINT_C % ("", "N"), "tools/a.c": PRINT_C % ("", "0")}
    result, built = build(files | {"CMakeLists.txt": lists, "build/CMakeCache.txt": "stale"})
    assert result.ok, result.log
    assert run_built(built) == "7"


def vendor_crates(*names):
    """Return the files that `cargo vendor` would write, from Debian's copies of the crates."""
    files = {}
    for name in names:
        found = sorted(DEBIAN_CRATES.glob(f"{name}-[0-9]*"))
        if not found:
            skip_for("librust-serde-json-dev")
        files |= in_folder(f"vendor/{name}", read_files(found[-1]))
    return files


@pytest.mark.slow
def test_cargo_builds_a_library_with_vendored_crates(build, run_built):
    need_in_sandbox("cargo", "cargo")
    files = {
        "Cargo.toml": CARGO + '[dependencies]\nserde_json = "1"\n[profile.release]\nopt-level = 0',
        "Cargo.lock": "version = 4\n",
        "src/lib.rs": 'pub fn n() -> serde_json::Value { serde_json::from_str("7").unwrap() }',
        "src/main.rs": 'fn main() { print!("{}", pike::n()); }',
    }
    result, built = build(files | vendor_crates("serde", "serde_json", "itoa", "ryu"))
    assert result.ok, result.log
    assert run_built(built) == "7"


@pytest.mark.slow
def test_rust_is_compiled_directly_where_cargo_is_missing(build, run_built, monkeypatch):
    need_language("rust")
    monkeypatch.setattr("matches.packages.builds.plans.rust.TOOL", "cargo-0")
    result, built = build({"Cargo.toml": CARGO, "src/main.rs": 'fn main() { print!("7"); }'})
    assert "cargo-0 is not installed" in result.log
    assert run_built(built) == "7"


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"a.ts": 'import _ from "lodash"; _();'}, "npm install"),
        (
            {"Cargo.toml": CARGO + '[dependencies]\nrand = "1"', "src/main.rs": "use rand::A;"},
            "cargo vendor",
        ),
    ],
)
def test_a_missing_library_comes_with_what_to_do(build, files, advice):
    need_language("typescript")
    need_in_sandbox("cargo", "cargo")
    result, _ = build(files)
    assert not result.ok
    assert advice in result.log


def test_the_unused_part_of_a_start_script_is_named(build):
    need_language("javascript")
    start = '{"scripts": {"start": "node --expose-gc a.js"}}'
    result, _ = build({"a.js": "", "package.json": start})
    assert "leaves out '--expose-gc'" in result.log
