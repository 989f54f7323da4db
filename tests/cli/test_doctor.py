import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from matches.packages import LANGUAGES
from matches.packages.builds.toolchains import find_toolchain_version
from sandbox import open_sandbox
from spar.toolchain_hints import get_install_hint
from tests.sandbox_needs import need_bubblewrap
from tests.support import need_root, spar

ALGOL = """
[algol]
name = "Algol"
extensions = [".a68"]
programs = ["algol-0"]
version = ["algol-0", "--version"]
run = ["algol-0", "{entry}"]
install = "apt install algol"
"""


def test_doctor_lists_languages_with_install_hints_and_tests_the_guards(tmp_path):
    need_bubblewrap()
    (tmp_path / "more.toml").write_text(ALGOL)
    result = spar("doctor", env={"SPAR_LANGUAGES": tmp_path / "more.toml"})
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"^Python +3\.\d+", result.stdout, re.MULTILINE)
    assert re.search(r"Algol is missing.*sudo apt install algol", result.stdout)
    assert re.search(r"no network +passed", result.stdout)
    assert "The sandbox passed every test." in result.stdout


def test_a_sandbox_that_does_not_start_is_explained_and_the_languages_are_still_listed(tmp_path):
    absent = {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    result = spar("doctor", "--sandbox", "docker", "--json", env=absent)
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["guards"]) == (1, False, [])
    assert "absent.sock" in report["trouble"]
    assert report["languages"][0]["version"].startswith("3.")


@pytest.fixture
def rustup_home(monkeypatch):
    """A home with rustup's layout: a launcher on the PATH, and the toolchain somewhere else."""
    with tempfile.TemporaryDirectory(dir="/var/tmp", prefix="a home ") as home:
        scripts = {".cargo": f"echo '{home}/stable'", "stable": "echo rustc 1.999.0"}
        for folder, script in scripts.items():
            Path(home, folder, "bin").mkdir(parents=True)
            Path(home, folder, "bin/rustc").write_text(f"#!/bin/sh\n{script}")
        for path in (Path(home), *Path(home).rglob("*")):
            path.chmod(0o755)
        monkeypatch.setenv("PATH", f"{home}/.cargo/bin:{os.environ['PATH']}")
        yield Path(home)


@pytest.mark.parametrize("is_private", [False, pytest.param(True, marks=pytest.mark.root)])
def test_following_the_hint_for_rustup_gives_bots_its_rust(rustup_home, monkeypatch, is_private):
    need_bubblewrap()
    if is_private:
        need_root("to run bots as other users")
        rustup_home.chmod(0o700)
    [command] = re.findall("`(.*)`", get_install_hint(LANGUAGES["rust"], "bubblewrap"))
    with tempfile.TemporaryDirectory(dir="/var/tmp") as opt:
        Path(opt).chmod(0o755)
        script = f"{command.replace('/opt/', f'{opt}/')} && printenv SPAR_SANDBOX_TOOLCHAINS"
        toolchains = subprocess.check_output(script, shell=True, text=True).strip()
        monkeypatch.setenv("SPAR_SANDBOX_TOOLCHAINS", toolchains)
        with open_sandbox("bubblewrap") as sandbox:
            assert find_toolchain_version(LANGUAGES["rust"], sandbox) == "rustc 1.999.0"
