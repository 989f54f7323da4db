"""The built wheel works when it is installed outside the checkout."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest

from tests.sandbox_needs import need_bubblewrap
from tests.support import ROOT, clean_environment, eventually
from tests.system.arena import Arena

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv/bin/python"
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
    ]
    subprocess.run([*install, *folder.glob("*.whl")], check=True, capture_output=True)
    # It shares our dependencies, but not the checkout, whose .pth file is not read this way.
    [packages] = (folder / "venv/lib").glob("*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = [python, "-c", "import arena, spades; print(arena.__file__, spades.__file__)"]
    for path in subprocess.check_output(where, cwd=folder, text=True).split():
        assert Path(path).is_relative_to(packages)
    return [str(folder / "venv/bin/spar")]


def test_a_starter_plays_a_house_bot(command, tmp_path):
    need_bubblewrap()

    def run(*arguments):
        environment = clean_environment(XDG_CACHE_HOME=tmp_path)
        return subprocess.check_output([*command, *arguments], cwd=tmp_path, env=environment)

    run("new", "mine", "--language", "python")
    match = json.loads(run("match", "mine", "house:rulebook", "--boards", "1", "--json"))
    assert [game["result"]["faults"] for game in match["games"]] == [[], []]


def test_the_arena_has_its_templates_static_files_guides_and_house_bots(command, tmp_path):
    with Arena(tmp_path, command=command) as arena:
        eventually(lambda: arena.get("/api/v1/matches/", state="finished")["results"])
        paths = ["/", "/rules/", "/guides/first-bot/", "/ladders/classic/", "/account/sign-in/"]
        paths += ["/static/tokens.css", "/static/admin/css/base.css"]
        paths += ["/docs/protocol/", "/docs/files/arena/pages/docs/images/viewer.png"]
        paths += ["/docs/api-reference/", "/tools/requirements.txt"]
        for path in paths:
            assert httpx.get(arena.url + path, trust_env=False).status_code == 200, path
