import os
import platform
import re
import time

import pytest
from msgspec.structs import replace

from matches import packages
from matches.packages.builds import build_cache, system
from matches.packages.languages import find_language_key, read_languages
from tests.packages.archives import read_files, write_files
from tests.sandbox_needs import need_language
from tests.support import ROOT

BUILT_IN_TABLE = ROOT / "matches/packages/languages.toml"


def test_a_python_bot_has_the_engine_its_own_modules_and_its_data(build, run_built):
    code = "import spades, lib.x\nprint(spades.Rules().target, lib.x.N, open('ø.txt').read())"
    result, built = build({"bot.py": code, "lib/x.py": "N = 7", "ø.txt": "blå"})
    assert result == (True, "")
    assert run_built(built) == "500 7 blå"


def test_a_python_bot_has_numpy(build, run_built, sandbox):
    need_language("python-numpy")
    _, built = build({"bot.py": "import numpy\nprint(numpy.__version__)"})
    assert run_built(built) == packages.toolchains(sandbox)["python-numpy"]


def test_c_is_built_from_all_files_except_other_programs(build, run_built):
    need_language("c")
    main = '#include <stdio.h>\n#include "x.h"\n#include "y.c"\nint main() { printf("%d", x()); }'
    result, built = build(
        {
            "main.c": main,
            "include/x.h": "int x(void);",
            "-to sammen/x.c": "int x(void) { return 7; }",
            "y.c": "int y;",
            "tools/train.c": "int main() {}",
            "tests/helpers.c": "not C",
        }
    )
    assert result.ok, result.log
    assert run_built(built) == "7"


@pytest.mark.slow
def test_java_may_have_packages_a_wrong_file_name_and_windows_1252_text(build, run_built):
    need_language("java")
    main = """package no.spar;
class Hjelper {}
public class Spiller {
    public static void main(String[] a) { System.out.println("blå".length() + Kort.N); }
}"""
    other = "package no.spar; class Kort { static int N = 4; }"
    result, built = build(
        {"no/spar/min bøt.JAVA": main.encode("cp1252"), "no/spar/Kort.java": other}
    )
    assert result.ok, result.log
    assert run_built(built) == "7"


@pytest.mark.slow
def test_go_may_have_packages_of_its_own(build, run_built):
    need_language("go")
    result, built = build(
        {
            "go.mod": "module mine\r\n\r\ngo 1.19\r\n",
            "cmd/play/main.go": 'package main\nimport "mine/cards"\nfunc main() { print(cards.N) }',
            "cmd/play/main_test.go": "not Go",
            "cards/cards.go": "package cards\nconst N = 7",
        }
    )
    assert result.ok, result.log
    assert run_built(built) == "7"


def test_a_bot_may_bring_its_own_scripts_with_crlf_and_no_executable_bit(build, run_built):
    need_language("c")
    result, built = build(
        {
            "bot.toml": 'language = "c"\r\nbuild = "make"\r\nrun = ["./start", "seven"]\r\n',
            "Makefile": "made:\r\n\techo 7 > made\r\n",
            "start": "#!/bin/sh\r\necho $1 $(cat made)\r\n",
        }
    )
    assert result.log == "$ make\necho 7 > made\n"
    assert run_built(built) == "seven 7"


def test_a_compiler_error_is_in_the_log(build):
    need_language("c")
    result, _ = build({"bot.c": "int main() {\n  return x;\n}"})
    assert not result.ok
    assert re.search(r"bot\.c:2:10: error", result.log)


def make_scripted_bot(script, run="./made"):
    manifest = f"language = 'python'\nbuild = 'sh build.sh'\nrun = '{run}'"
    return {"bot.toml": manifest, "build.sh": script}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exit 3", "exited with status 3"),
        ("true", "starts ./made, but there is no such file"),
        ("rm *", "left no files"),
        ("ln -s build.sh made", "no such file"),
        ("touch made \"$(printf 'a\\nb')\"", "is not a valid file name"),
        ("touch made '..\\..\\x'", "points outside"),
        ("echo > made && echo > /source/x", "Read-only"),
    ],
)
def test_a_failed_build_gives_its_cause(build, script, cause):
    result, _ = build(make_scripted_bot(script))
    assert not result.ok
    assert cause in result.log


def test_the_system_is_described_as_the_sandbox_sees_it(sandbox):
    words = system.describe_system(sandbox).split(", ")
    assert words[0] == platform.machine()
    assert " ".join(platform.libc_ver()) in words
    assert system.hash_cpu_features(sandbox).isdigit()


def set_precompile(monkeypatch, script):
    python = replace(packages.LANGUAGES["python"], precompile=("sh", "-c", script))
    monkeypatch.setitem(packages.LANGUAGES, "python", python)


def test_builds_share_precompiled_files_but_cannot_change_them(build, monkeypatch, new_path):
    set_precompile(monkeypatch, 'date +%N > "$XDG_CACHE_HOME/library"')
    script = """cp "$XDG_CACHE_HOME/library" made
        echo changed > "$XDG_CACHE_HOME/library" || exit
        ! echo changed > /precompiled/library"""
    cache = new_path()
    (first, first_built), (_, second_built) = (
        build(make_scripted_bot(script), cache=cache) for _ in range(2)
    )
    assert first.ok, first.log
    [shared] = [path.read_text() for path in cache.glob("*/library")]
    assert shared.strip().isdigit()
    assert {(built / "bot/made").read_text() for built in (first_built, second_built)} == {shared}


def test_a_bot_is_built_even_if_precompiling_fails(build, monkeypatch, new_path, caplog):
    set_precompile(monkeypatch, "echo no such package; exit 1")
    result, _ = build(make_scripted_bot("touch made"), cache=new_path())
    assert result.ok, result.log
    assert "no such package" in caplog.text


@pytest.mark.slow
def test_go_does_not_compile_its_standard_library_for_a_bot(build, new_path, caplog):
    need_language("go")
    files = read_files(packages.load(ROOT / "bots/starters/go", new_path()).folder)
    manifest = "language = 'go'\nbuild = 'go build -v -o bot.out {siblings}'"
    result, _ = build(files | {"bot.toml": manifest}, cache=new_path())
    # With -v, Go names each package that it compiles.
    assert (result.ok, result.log.splitlines()[1:]) == (True, ["command-line-arguments"])
    assert not caplog.text


def test_a_build_is_stopped_at_its_time_limit(build):
    result, _ = build(make_scripted_bot("sleep 600"), seconds=0.3)
    assert (result.ok, result.log) == (
        False,
        "$ sh build.sh\nThe build was stopped because it took more than 0.3 s.\n",
    )


def test_a_missing_toolchain_is_named_and_not_offered(build, sandbox, monkeypatch, new_path):
    table = (
        write_files({"t": "[rust]\nprograms = ['rustc-0']\nbuild = ['rustc-0']"}, new_path()) / "t"
    )
    for key in list(packages.LANGUAGES.keys() - {"python", "rust"}):
        monkeypatch.setitem(packages.LANGUAGES, key, packages.LANGUAGES["python"])
    monkeypatch.setitem(packages.LANGUAGES, "rust", read_languages(BUILT_IN_TABLE, table)["rust"])
    result, _ = build({"bot.rs": "fn main() {}"})
    assert re.search("Rust is not installed.* It needs rustc-0", result.log)
    assert "apt install rustc" in result.log
    versions = packages.toolchains(sandbox)
    assert "rust" not in versions
    assert re.fullmatch(r"3\.\d+\.\d+", versions["python"])


def test_a_missing_runtime_is_named_too(build, monkeypatch):
    absent = replace(packages.LANGUAGES["javascript"], programs=("node-0",))
    monkeypatch.setitem(packages.LANGUAGES, "javascript", absent)
    result, _ = build({"bot.js": ""})
    assert not result.ok
    assert re.match("JavaScript is not installed.* It needs node-0", result.log)


def test_a_local_build_is_reused_until_the_source_changes(sandbox, new_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(new_path()))
    folder = write_files(make_scripted_bot("date +%N > made"), new_path())

    def read_output():
        return read_files(packages.prepare(folder, sandbox).folders["/bot"])["made"]

    first = read_output()
    write_files({".git/HEAD": "ignored"}, folder)
    assert read_output() == first
    [old] = (build_cache.get_user_cache_dir() / "builds").iterdir()
    os.utime(old, (0, time.time() - 8 * 24 * 3600))
    write_files({"data": "new"}, folder)
    assert read_output() != first
    assert not old.exists()


def test_a_local_build_is_not_reused_by_another_release(sandbox, unpack, new_path, monkeypatch):
    source, cache = unpack(make_scripted_bot("touch made")), new_path()
    first = build_cache.build_cached(source, sandbox, cache)
    release = write_files({"build_cache.py": ""}, new_path())
    monkeypatch.setattr(build_cache, "__file__", str(release / "build_cache.py"))
    assert build_cache.build_cached(source, sandbox, cache) != first


def test_a_failed_local_build_is_not_kept(sandbox, new_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(new_path()))
    with pytest.raises(packages.PackageError, match=r"could not be built.*\n.*\nno good"):
        packages.prepare(
            write_files(make_scripted_bot("echo no good; exit 1"), new_path()), sandbox
        )
    assert list((build_cache.get_user_cache_dir() / "builds").iterdir()) == []


@pytest.mark.parametrize(
    ("spelling", "key"),
    [("C++", "cpp"), ("c", "c"), (" JS ", "javascript"), ("golang", "go"), ("cobol", None)],
)
def test_a_language_is_known_by_its_usual_names(spelling, key):
    assert find_language_key(spelling) == key


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name = 'Ruby'", "such as [ruby]"),
        ("[ruby]\nname = 'Ruby'", "missing required field `extensions`"),
        ("[go]\nbiuld = []", "unknown field `biuld`"),
        ("[go]\nextensions = ['go']", "extensions"),
        ("[go]\nmain = '('", "[go] is not valid"),
        ("[go]\nextends = 'algol'", "extends an unknown language"),
        ("[go", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_language_table_is_explained(new_path, table, cause):
    with pytest.raises(packages.PackageError, match=re.escape(cause)):
        read_languages(BUILT_IN_TABLE, write_files({"t": table}, new_path()) / "t")
