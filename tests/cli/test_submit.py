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

PASSWORD = "blåbær og fløte "
GUIDE = (ROOT / "platform/arena/pages/guides/first-bot.md").read_text()


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    need_bubblewrap()
    with Arena(tmp_path_factory.mktemp("arena")) as running:
        running.token = running.ask(f"""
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
def in_ci(arena, home):
    return home | {"SPAR_URL": arena.url, "SPAR_TOKEN": arena.token}


def test_the_guide_s_commands_take_a_newcomer_to_the_ladder(arena, home, tmp_path):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    said = {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.DOTALL):
        if block.startswith("def choose_card"):
            bot = tmp_path / "mybot/bot.py"
            old = re.search(r"def choose_card.*?\n\n\n", bot.read_text(), re.DOTALL)[0]
            bot.write_text(bot.read_text().replace(old, f"{block}\n\n"))
        elif language == "python":
            assert block == SHORTEST_BOT
        for line in block.splitlines() if language == "sh" else []:
            line = line.replace("https://arena.example", arena.url)
            # A whole duel is a minute's work.
            line += " --max-boards 3" if line.startswith("spar duel") else ""
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", line],
                input=f"kari\n{PASSWORD}\n",
                capture_output=True,
                text=True,
                cwd=tmp_path,
                env=clean_environment(PATH=path, **home),
            )
            assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
            said[line.split()[1]] = done.stdout
    assert (tmp_path / "game.html").stat().st_size > 0
    assert [json.loads(line)["id"] for line in said["requests"].splitlines()] == [1, 2, 3, 4, 5]
    assert said["submit"].endswith(f"mybot v1 is live: {arena.url}/bots/mybot/\n")
    assert arena.get("/api/v1/bots/mybot/")["live_version"] == 1


def test_in_ci_a_bad_version_fails_with_status_1_and_the_old_one_plays_on(arena, in_ci, tmp_path):
    folder = write_files({"bot.py": SHORTEST_BOT}, tmp_path / "Sjø bot")
    first = spar("submit", folder, "--json", "--rules", "two", env=in_ci)
    version = json.loads(first.stdout)
    assert (first.returncode, version["bot"], version["state"]) == (0, "Sjø-bot", "ready")

    write_files({"bot.py": "import torch"}, folder)
    crashed = spar("submit", folder, env=in_ci)
    assert crashed.returncode == 1
    assert "FAIL  start" in crashed.stdout and "No module named 'torch'" in crashed.stdout

    write_files({"bot.toml": "build = 'python3 bot.py'"}, folder)
    unbuilt = spar("submit", folder, env=in_ci)
    assert unbuilt.returncode == 1
    assert "FAIL  build" in unbuilt.stdout and "No module named 'torch'" in unbuilt.stdout
    assert arena.get("/api/v1/bots/Sjø-bot/")["live_version"] == 1

    (tmp_path / "x.tgz").write_bytes(make_tar({"a/MAIN.PY": SHORTEST_BOT.replace("\n", "\r\n")}))
    again = spar("submit", tmp_path / "x.tgz", "--name", "Sjø-bot", env=in_ci)
    assert again.returncode == 0
    assert "v1, which has this very source already" in again.stderr


def test_the_arena_s_refusal_is_passed_on(in_ci, tmp_path):
    done = spar("submit", write_files({"a.py": "", "b.py": ""}, tmp_path / "two"), env=in_ci)
    assert done.returncode == 1
    assert "spar submit: The bot could start at any of 'a.py', 'b.py'" in done.stderr


def test_a_token_is_stored_privately_and_goes_only_to_its_arena(arena, home, tmp_path):
    done = spar("login", f"{arena.url[7:]}/bots/", "--with-token", input=arena.token, env=home)
    assert f"Signed in to {arena.url} as ola" in done.stdout
    assert arena.token not in done.stdout + done.stderr
    assert stat.S_IMODE((tmp_path / "spar/login.json").stat().st_mode) == 0o600

    elsewhere = f"http://127.0.0.1:{free_port()}"
    done = spar("submit", "house:random", env=home | {"SPAR_URL": elsewhere})
    assert done.returncode == 1
    assert f"not signed in to {elsewhere}" in done.stderr


def test_signing_in_again_revokes_the_former_token(arena, home, tmp_path):
    def sign_in():
        spar("login", arena.url, "--username", "kari", input=f"{PASSWORD}\r\n", env=home)
        return json.loads((tmp_path / "spar/login.json").read_text())["token"]

    former = sign_in()
    assert sign_in() != former
    done = spar("submit", "house:random", env=home | {"SPAR_TOKEN": former})
    assert done.returncode == 1
    assert "does not know this token. Run `spar login" in done.stderr


def test_a_wrong_password_or_a_silent_address_stores_nothing(arena, home, tmp_path):
    for url, cause in (arena.url, "password"), (f"localhost:{free_port()}", "does not answer"):
        done = spar("login", url, input="kari\nwrong\n", env=home)
        assert done.returncode == 1
        assert cause in done.stderr
    assert not (tmp_path / "spar/login.json").exists()
