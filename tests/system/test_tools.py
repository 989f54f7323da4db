"""The tools that an arena serves, installed with pip on Linux, and on Windows under Wine."""

import json
import os
import pty
import re
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from threading import Thread

import psutil
import pytest

from tests.cli.test_ratings import RESULTS
from tests.sandbox_needs import need_bubblewrap
from tests.support import ROOT, SHORTEST_BOT, eventually, spar
from tests.system.arena import Arena, alive
from tests.system.author_machines import make_linux_machine, open_windows_machine

pytestmark = pytest.mark.slow
PASSWORD = "blåbær og fløte 42"
NOTICE = "bots run without a sandbox"
# No test may depend on the machine's speed.
QUICK = ["--set", "max_rounds=1", "--move-ms", "60000", "--start-seconds", "60"]


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    need_bubblewrap()
    with Arena(tmp_path_factory.mktemp("arena")) as running:
        running.shell(f"""
            from django.utils import timezone
            from arena.accounts.models import User
            from arena.ladders.models import Ladder
            Ladder.objects.update(closed_at=timezone.now())
            User.objects.create_user("aase", password={PASSWORD!r})
        """)
        yield running


@pytest.fixture(scope="module")
def linux(arena, tmp_path_factory):
    machine = make_linux_machine(tmp_path_factory.mktemp("linux"))
    machine.install_tools(arena)
    return machine


@pytest.fixture(scope="module")
def windows(arena, tmp_path_factory):
    with open_windows_machine(tmp_path_factory.mktemp("windows")) as machine:
        # Compiling every library would take longer than the rest of the installation.
        machine.environment["PIP_NO_COMPILE"] = "0"
        machine.install_tools(arena)
        yield machine


@pytest.fixture(params=["linux", "windows"])
def system(request):
    return request.param


@pytest.fixture
def machine(system, request):
    return request.getfixturevalue(system)


def test_the_tools_are_small_and_leave_out_the_sites_libraries(linux):
    installed = {
        each["name"] for each in json.loads(linux.run("pip", "list", "--format=json").stdout)
    }
    assert not {name.lower() for name in installed} & {"django", "celery", "psycopg", "numpy"}
    assert sum(path.lstat().st_blocks for path in linux.venv.rglob("*")) * 512 < 100_000_000


def test_a_starter_is_checked_played_watched_and_submitted(machine, system, arena):
    assert re.search("""spar check ["']min bøt["']""", machine.spar("new", "min bøt").stdout)
    check = machine.spar("check", "min bøt", *QUICK)
    assert "passed the check" in check.stdout
    assert check.stderr.count(NOTICE) == (system == "windows")

    options = ["--boards", "1", "--replays", "games", "--seed", "frø", "--json", *QUICK]
    match = json.loads(machine.spar("match", "min bøt", "house:counter", *options).stdout)
    assert [game["result"]["faults"] for game in match["games"]] == [[], []]
    assert "2 replays are valid" in machine.spar("verify", "games").stdout
    replay = "games/board-0001-table-0.json"
    machine.spar("view", replay, "--output", "game.html")
    assert spar("view", replay, "--output", "full.html", cwd=machine.home).returncode == 0
    assert (machine.home / "game.html").read_bytes() == (machine.home / "full.html").read_bytes()
    requests = ["requests", replay, "--seat", "0"]
    assert machine.spar(*requests).stdout == spar(*requests, cwd=machine.home).stdout

    report = ["report", "games", "--output", "report.html"]
    assert "Fix first" in machine.spar(*report).stdout
    machine.write("bid.txt", "hand: ♠AKQJ ♥AKQ ♦AKQ ♣AKQ\navoid: nil\n")
    assert "1 passed" in machine.spar("test", "min bøt", "bid.txt", *QUICK).stdout
    ask = ["ask", "min bøt", replay, "--round", "1", "--step", "6", "--debug"]
    debugged = machine.spar(*ask, input="p request['type'].upper()\nc\n")
    assert "'PLAY'" in debugged.stderr and "min bøt chooses" in debugged.stdout

    login = machine.spar("login", arena.url, input=f"aase\r\n{PASSWORD}\r\n")
    assert "signed in" in login.stdout and "another version" not in login.stderr
    assert "is live" in machine.spar("submit", "min bøt", "--name", system).stdout


def test_duels_tournaments_ratings_and_doctor(machine):
    duel = machine.spar("duel", "house:random", "house:random", "--max-boards", "1", *QUICK)
    assert "−" in duel.stdout
    bots = ["house:random"] * 3
    options = ["--format", "swiss", "--rounds", "1", "--boards", "1", "--json", *QUICK]
    assert len(json.loads(machine.spar("tournament", *bots, *options).stdout)["matches"]) == 2
    machine.write("results.csv", RESULTS)
    ratings = ["ratings", "results.csv", "--json"]
    assert machine.spar(*ratings).stdout == spar(*ratings, cwd=machine.home).stdout
    languages = json.loads(machine.spar("doctor", "--json").stdout)["languages"]
    assert languages[0]["language"] == "python" and languages[0]["version"]


def test_parameters_work_and_tune_says_how_to_install_its_libraries(machine):
    machine.spar("new", "copy", "--from", "house:counter")
    machine.spar("params", "copy@bid_margin=1", "--save")
    options = ["--against", "house:random", "--boards", "1", "--replays", "copies", *QUICK]
    result = json.loads(machine.spar("gauntlet", "copy@bid_margin=0", *options, "--json").stdout)
    assert [(row["bot"], row["faults"]) for row in result["standings"]] == [
        ("copy@bid_margin=0", 0)
    ]
    message = machine.spar("tune", "copy", status=1).stderr
    assert re.search(r"-m pip install .spar-arena\[tuning\]==[\d.]+\+tools\.", message)


def test_review_says_how_to_install_numpy_and_then_works(machine):
    """This adds NumPy, so it comes after the tests that must do without."""
    options = ["--boards", "1", "--replays", "reviewed", *QUICK]
    machine.spar("match", "house:rulebook", "house:random", *options)
    review = ["review", "reviewed", "--seat", "0", "--effort", "0.01", "--cores", "2", "--json"]
    message = machine.spar(*review, status=1).stderr
    [extra] = re.findall(r"-m pip install .(spar-arena\[review\]==[\w.+]+)", message)
    machine.run("python", "-m", "pip", "install", "--no-compile", extra)
    decisions = json.loads(machine.spar(*review).stdout)["decisions"]
    assert len({each["replay"] for each in decisions}) == 2
    report = machine.spar("report", "reviewed", "--output", "reviewed.html")
    assert "What its decisions cost" in report.stdout


@pytest.mark.parametrize("command", ["up", "worker"])
def test_the_operators_commands_point_to_wsl2_or_docker(windows, command):
    message = windows.spar(command, status=1).stderr
    assert "WSL2" in message and "Docker" in message


def test_faults_on_windows_are_explained(windows):
    windows.write("crash.py", SHORTEST_BOT.replace("reply =", "print('blå'); 1 / 0; reply ="))
    windows.write(
        "slow.py", SHORTEST_BOT.replace("reply =", "while 'hand' in message: pass\n        reply =")
    )
    options = ["--boards", "1", "--move-ms", "300", "--bank-ms", "0", "--start-seconds", "60"]
    crash = windows.spar("check", "crash.py", "--json", *QUICK, status=1)
    log = json.loads(crash.stdout)["failure"]["stderr"]
    assert "blå" in log.split("\n") and "ZeroDivisionError" in log and "\r" not in log
    match = json.loads(windows.spar("match", "slow.py", "slow.py", "--json", *options).stdout)
    assert {game["result"]["faults"][0]["kind"] for game in match["games"]} == {"timeout"}


def test_a_build_of_several_steps_needs_no_shell(windows):
    windows.write("built/make.py", "import shutil, sys; shutil.copy(*sys.argv[1:])")
    windows.write("built/bot.txt", SHORTEST_BOT)
    windows.write(
        "built/bot.toml",
        """language = "python"
        build = ["sh", "-c", "python3 make.py bot.txt 'a b' && python3 make.py 'a b' play.py"]
        run = ["python3", "/bot/play.py"]
        """,
    )
    assert "passed the check" in windows.spar("check", "built", *QUICK).stdout


def find_processes(machine, word):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_ours = process.environ().get("WINEPREFIX") == machine.environment["WINEPREFIX"]
            if is_ours and word in " ".join(process.cmdline()):
                found.append(process)
    return alive(found)


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_process_outlives_a_duel_in_a_windows_console(windows, how):
    child = "[sys.executable, '-c', 'import time; time.sleep(600)']"
    helper = f"import subprocess, sys\nsubprocess.Popen({child})\n"
    windows.write("parent.py", helper + SHORTEST_BOT)
    terminal, console = pty.openpty()
    command = windows.make_command("spar", "duel", "parent.py", "parent.py", "--cores", "1", *QUICK)
    process = subprocess.Popen(
        ["setsid", "--ctty", *command],
        cwd=windows.home,
        env=windows.environment,
        **dict.fromkeys(["stdin", "stdout", "stderr"], console),
    )
    os.close(console)
    screen = bytearray()

    def read_screen():
        with suppress(OSError):
            while chunk := os.read(terminal, 4096):
                screen.extend(chunk)

    Thread(target=read_screen, daemon=True).start()
    eventually(lambda: find_processes(windows, "time.sleep") and b"Elo" in screen)
    if how == "ctrl-c":
        os.write(terminal, b"\x03")
        assert process.wait(90) == 130, screen.decode()
    else:
        for each in find_processes(windows, " duel "):
            each.kill()
        process.wait(90)
    eventually(lambda: not find_processes(windows, "python.exe"))
    os.close(terminal)
    assert b"Traceback" not in screen


def test_upgrading_and_installing_one_package_over_the_other(linux, arena, tmp_path):
    """This changes the installation, so it comes last."""
    for command in ("up", "worker", "manage"):
        assert "spar-arena[server]==" in linux.spar(command, status=1).stderr
    current = linux.spar("--version").stdout

    # Make it an earlier version of the tools.
    [packages] = linux.venv.glob("lib/*/site-packages")
    [information] = packages.glob("spar_arena-*.dist-info")
    metadata = information / "METADATA"
    metadata.write_text(metadata.read_text().replace("+tools.h", "+tools.old"))
    (packages / "spades/py.typed").write_text("old")
    login = linux.spar("login", arena.url, input=f"aase\n{PASSWORD}\n")
    assert f"pip install -r {arena.url}/tools/requirements.txt" in login.stderr
    linux.install_tools(arena)
    assert linux.spar("--version").stdout == current
    assert (packages / "spades/py.typed").read_text() == ""

    # Borrowing our own libraries saves installing 400 MB of them.
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    linux.run("pip", "install", "--no-deps", "--no-compile", *map(str, tmp_path.glob("*.whl")))
    Path(packages, "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert "+" not in linux.spar("--version").stdout
    assert "no issues" in linux.spar("manage", "check").stdout
    linux.install_tools(arena)
    assert linux.spar("--version").stdout == current
    assert "no issues" in linux.spar("manage", "check").stdout
