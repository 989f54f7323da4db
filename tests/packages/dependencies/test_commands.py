"""Packages in the commands on the author's machine."""

import json

import pytest

from tests.packages.dependencies.index import Index
from tests.sandbox_needs import need_bubblewrap
from tests.support import SHORTEST_BOT, spar

pytestmark = pytest.mark.slow


@pytest.fixture
def index(tmp_path):
    need_bubblewrap()
    with Index(tmp_path / "wheels") as index:
        index.add("scikit-learn", files={"sklearn.py": ""})
        yield index


@pytest.fixture
def run(tmp_path, index):
    def run(requirements, code, *command):
        (tmp_path / "bot").mkdir(exist_ok=True)
        (tmp_path / "bot" / "bot.py").write_text(f"{code}\n{SHORTEST_BOT}")
        (tmp_path / "bot" / "requirements.txt").write_text(requirements, "utf-16")
        env = {"SPAR_PYTHON_INDEX": index.url, "XDG_CACHE_HOME": tmp_path / "cache"}
        arguments = [*(command or ["check", "bot"]), "--set", "max_rounds=1", "--json"]
        return json.loads(spar(*arguments, env=env, cwd=tmp_path).stdout)

    return run


def get_detail(checklist):
    return next(step["detail"] for step in checklist["steps"] if step["name"] == "packages")


def test_check_and_match_install_the_packages(run, tmp_path):
    checklist = run("sklearn\ntorch", "import sklearn")
    assert checklist["ok"]
    assert "scikit-learn==1.0" in get_detail(checklist) and "'torch'" in get_detail(checklist)
    code = "import sklearn, sys; print(sklearn.__file__, file=sys.stderr)"
    run("sklearn", code, "match", "bot", "bot", "--boards=1", "--logs=logs")
    logs = {path.read_text() for path in (tmp_path / "logs").iterdir()}
    assert logs == {"/packages/sklearn.py\n"}


@pytest.mark.parametrize(
    ("requirements", "module", "hint"),
    [
        ("torch", "torch", "torch is not on the list of allowed packages. Export the model"),
        ("scikit-learn==9", "sklearn", "The newest that has one is scikit-learn==1.0"),
        ("", "sklearn", "list scikit-learn in requirements.txt"),
    ],
)
def test_a_bot_that_lacks_a_package_is_told_why(run, requirements, module, hint):
    assert hint in run(requirements, f"import {module}")["failure"]["mend"]


def test_a_warning_about_a_pickle_does_not_explain_a_wrong_reply(run):
    code = """import sys
print("InconsistentVersionWarning", file=sys.stderr, flush=True)
input(), print('{"id": 1, "action": "ready"}', flush=True)
input(), print('{"id": 2, "action": 99}', flush=True)"""
    failure = run("", code)["failure"]
    assert failure["kind"] == "illegal_action" and "InconsistentVersion" in failure["stderr"]
    assert "pickle" not in failure["mend"]


def test_without_the_index_a_bot_that_needs_no_package_still_passes(run, index):
    index.outage = 503
    checklist = run("scikit-learn", "")
    assert checklist["ok"] and "cannot be reached" in get_detail(checklist)
    index.outage = None
    assert "scikit-learn==1.0" in get_detail(run("scikit-learn", ""))
