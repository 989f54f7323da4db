"""The parts of the Windows backend that run anywhere. tests/system/test_tools.py has the rest."""

from pathlib import PureWindowsPath

import pytest

from sandbox.common.host_paths import make_path_rewriter
from sandbox.windows.commands import split_script, translate_command, translate_variable
from sandbox.windows.launcher import find_program

rewrite = make_path_rewriter(
    {"/bot": PureWindowsPath(r"C:\Åse Ø\bot"), "/engine": PureWindowsPath(r"D:\engine")}
)


def test_a_chain_of_plain_commands_needs_no_shell():
    script = "cmake -S './my bot' -DTYPE=Release && exec ./bot"
    assert split_script(["sh", "-c", script]) == [
        ["cmake", "-S", "./my bot", "-DTYPE=Release"],
        ["./bot"],
    ]


@pytest.mark.parametrize(
    "script",
    ["a | b", "a; b", "a > b", "gcc *.c", "a $B", "a && cd b", "A=1 b", "a '&&' b", "a &&", ""],
)
def test_any_other_script_is_left_to_a_shell(script):
    assert split_script(["sh", "-c", script]) == [["sh", "-c", script]]


def test_paths_and_lists_of_paths_are_translated():
    command = ["java", "-cp", "classes:/bot/lib/*", "-XX:+UseSerialGC", "/bot/a", "x/bot"]
    assert translate_command(command, rewrite) == [
        *("java", "-cp", "classes;C:/Åse Ø/bot/lib/*", "-XX:+UseSerialGC"),
        *("C:/Åse Ø/bot/a", "x/bot"),
    ]
    assert translate_variable("PYTHONPATH", "/engine:/bot", rewrite) == "D:/engine;C:/Åse Ø/bot"
    assert translate_variable("OPTIONS", "a:b", rewrite) == "a:b"


def test_programs_are_found_under_their_windows_names(tmp_path, monkeypatch):
    for name in ("npm", "npm.cmd", "mingw32-make.exe", "bot.exe", "bot.out"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    files = {
        "npm": "npm.cmd",
        "make": "mingw32-make.exe",
        "./bot": "bot.exe",
        "./bot.out": "bot.out",
    }
    for name, file in files.items():
        assert find_program(name, tmp_path) == str(tmp_path / file)
    assert find_program("gcc", tmp_path) is None
