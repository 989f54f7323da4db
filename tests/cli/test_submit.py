"""`spar login`, `spar submit` and the first-bot guide, against one real `spar up`."""

import json
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.packages.archives import make_tar, write_files
from tests.sandbox_needs import need_bubblewrap
from tests.support import ROOT, SHORTEST_BOT, clean_environment, free_port, spar
from tests.system.arena import Arena

pytestmark = pytest.mark.slow

PASSWORD = "blåbær og fløte "
GUIDE = (ROOT / "platform/arena/pages/guides/first-bot.md").read_text()


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    need_bubblewrap()
    with Arena(tmp_path_factory.mktemp("arena")) as running:
        running.token = running.shell(f"""
            from django.utils import timezone
            from arena.accounts import tokens
            from arena.accounts.models import User
            from arena.ladders.models import Ladder
            Ladder.objects.update(closed_at=timezone.now())
            User.objects.create_user("kari", password={PASSWORD!r})
            answer = tokens.issue(User.objects.create_user("ola"), "CI")[1]
        """)
        yield running


@pytest.fixture
def home(tmp_path):
    return {"XDG_CONFIG_HOME": tmp_path, "XDG_CACHE_HOME": tmp_path, "NO_PROXY": "127.0.0.1"}


@pytest.fixture
def ci_environment(arena, home):
    return home | {"SPAR_URL": arena.url, "SPAR_TOKEN": arena.token}


def test_the_commands_in_the_first_bot_guide_work(arena, home, tmp_path):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    outputs = {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.DOTALL):
        if block.startswith("def choose_card"):
            bot = tmp_path / "mybot/bot.py"
            old = re.search(r"def choose_card.*?\n\n\n", bot.read_text(), re.DOTALL)[0]
            bot.write_text(bot.read_text().replace(old, f"{block}\n\n"))
        elif language == "python":
            assert block == SHORTEST_BOT
        for line in block.splitlines() if language == "sh" else []:
            if line.startswith("pip install"):
                continue  # tests/system/test_tools.py runs it, in a virtual environment of its own.
            line = line.replace("https://arena.example", arena.url)
            # A whole duel would take a minute.
            line += " --max-boards 3" if line.startswith("spar duel") else ""
            result = subprocess.run(
                ["bash", "-o", "pipefail", "-c", line],
                input="c\n" if "--debug" in line else f"kari\n{PASSWORD}\n",
                capture_output=True,
                text=True,
                cwd=tmp_path,
                env=clean_environment(PATH=path, **home),
            )
            assert result.returncode == 0, f"{line}\n{result.stdout}{result.stderr}"
            outputs[line.split()[1]] = result.stdout
    assert (tmp_path / "game.html").stat().st_size > 0
    assert [json.loads(line)["id"] for line in outputs["requests"].splitlines()] == [1, 2, 3, 4, 5]
    assert outputs["submit"].endswith(f"mybot v1 is live: {arena.url}/bots/mybot/\n")
    assert arena.get("/api/v1/bots/mybot/")["live_version"] == 1


def test_a_bad_version_exits_with_status_1_and_the_old_one_stays_live(
    arena, ci_environment, tmp_path
):
    folder = write_files({"bot.py": SHORTEST_BOT}, tmp_path / "Sjø bot")
    first = spar("submit", folder, "--json", "--rules", "two", env=ci_environment)
    version = json.loads(first.stdout)
    assert (first.returncode, version["bot"], version["state"]) == (0, "Sjø-bot", "ready")

    write_files({"bot.py": "import torch"}, folder)
    crashed = spar("submit", folder, env=ci_environment)
    assert crashed.returncode == 1
    assert "FAIL  start" in crashed.stdout and "No module named 'torch'" in crashed.stdout

    write_files({"bot.toml": "build = 'python3 bot.py'"}, folder)
    unbuilt = spar("submit", folder, env=ci_environment)
    assert unbuilt.returncode == 1
    assert "FAIL  build" in unbuilt.stdout and "No module named 'torch'" in unbuilt.stdout
    assert arena.get("/api/v1/bots/Sjø-bot/")["live_version"] == 1

    (tmp_path / "x.tgz").write_bytes(make_tar({"a/bot.py": SHORTEST_BOT}))
    again = spar("submit", tmp_path / "x.tgz", "--name", "Sjø-bot", env=ci_environment)
    assert again.returncode == 0
    assert "is the same as Sjø-bot v1" in again.stderr


def test_the_reason_for_a_refused_upload_is_printed(ci_environment, tmp_path):
    result = spar(
        "submit", write_files({"a.py": "", "b.py": ""}, tmp_path / "two"), env=ci_environment
    )
    assert result.returncode == 1
    assert "spar submit: Spar cannot tell which file starts the bot" in result.stderr
    assert "--entry of `spar submit`: 'a.py', 'b.py'" in result.stderr


def test_a_token_is_stored_privately_and_goes_only_to_its_arena(arena, home, tmp_path):
    result = spar("login", f"{arena.url[7:]}/bots/", "--with-token", input=arena.token, env=home)
    assert f"You are signed in to {arena.url} as ola" in result.stdout
    assert arena.token not in result.stdout + result.stderr
    assert stat.S_IMODE((tmp_path / "spar/login.json").stat().st_mode) == 0o600

    elsewhere = f"http://127.0.0.1:{free_port()}"
    result = spar("submit", "house:random", env=home | {"SPAR_URL": elsewhere})
    assert result.returncode == 1
    assert f"not signed in to {elsewhere}" in result.stderr


def test_signing_in_again_revokes_the_previous_token(arena, home, tmp_path):
    def sign_in():
        spar("login", arena.url, "--username", "kari", input=f"{PASSWORD}\r\n", env=home)
        return json.loads((tmp_path / "spar/login.json").read_text())["token"]

    previous = sign_in()
    assert sign_in() != previous
    result = spar("submit", "house:random", env=home | {"SPAR_TOKEN": previous})
    assert result.returncode == 1
    assert "did not accept your token. Run `spar login" in result.stderr


def test_a_wrong_password_or_an_unreachable_arena_saves_nothing(arena, home, tmp_path):
    for url, cause in (arena.url, "password"), (f"localhost:{free_port()}", "cannot be reached"):
        result = spar("login", url, input="kari\nwrong\n", env=home)
        assert result.returncode == 1
        assert cause in result.stderr
    assert not (tmp_path / "spar/login.json").exists()


def test_submit_asks_for_the_entry_once_and_refuses_a_large_bot_unsent(ci_environment, tmp_path):
    write_files({"north.py": SHORTEST_BOT, "east.py": SHORTEST_BOT}, bot := tmp_path / "twins")
    asked = spar("submit", bot, env=ci_environment)
    assert asked.returncode == 1
    assert all(word in asked.stderr for word in ("--entry", "north.py", "east.py"))
    assert spar("submit", bot, "--entry", "north.py", env=ci_environment).returncode == 0
    (bot / "east.py").write_text(SHORTEST_BOT + "# 2")
    second = json.loads(spar("submit", bot, "--json", env=ci_environment).stdout)
    assert (second["number"], second["entry"]) == (2, "north.py")
    (bot / "model.bin").write_bytes(os.urandom(65 << 20))
    refused = spar("submit", bot, env=ci_environment)
    assert ("limit of 64 MiB" in refused.stderr, "Uploading" in refused.stderr) == (True, False)
