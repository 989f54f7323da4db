import json
import re

from tests.sandbox_needs import need_bubblewrap
from tests.support import spar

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
    assert re.search(r"Algol +It is missing.*sudo apt install algol", result.stdout)
    assert re.search(r"no network +passed", result.stdout)
    assert "The sandbox passed every test." in result.stdout


def test_a_sandbox_that_does_not_start_is_explained_and_the_languages_are_still_listed(tmp_path):
    absent = {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    result = spar("doctor", "--sandbox", "docker", "--json", env=absent)
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["guards"]) == (1, False, [])
    assert "absent.sock" in report["trouble"]
    assert report["languages"][0]["version"].startswith("3.")
