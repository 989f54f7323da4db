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


def test_it_lists_languages_with_the_mend_for_a_missing_one_and_tries_the_guards(tmp_path):
    need_bubblewrap()
    (tmp_path / "more.toml").write_text(ALGOL)
    done = spar("doctor", env={"SPAR_LANGUAGES": tmp_path / "more.toml"})
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"^Python +3\.\d+", done.stdout, re.MULTILINE)
    assert re.search(r"Algol +Missing.*sudo apt install algol", done.stdout)
    assert re.search(r"no network +yes", done.stdout)
    assert "Every guard held." in done.stdout


def test_a_sandbox_that_does_not_start_is_explained_and_the_languages_are_still_listed(tmp_path):
    absent = {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    done = spar("doctor", "--sandbox", "docker", "--json", env=absent)
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["guards"]) == (1, False, [])
    assert "absent.sock" in report["trouble"]
    assert report["languages"][0]["version"].startswith("3.")
