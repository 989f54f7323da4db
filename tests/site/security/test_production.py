import sys
from subprocess import run

import pytest

from tests.support import ROOT, clean_environment


def run_deploy_check(tmp_path, url):
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    environment = clean_environment(SPAR_DATA=tmp_path, SPAR_URL=url, SPAR_PROXIES=1)
    return run(command, env=environment, capture_output=True, text=True)


def test_the_deploy_check_is_clean_with_an_https_url(tmp_path):
    """The check also builds the OpenAPI description, and fails on any warning about it."""
    check = run_deploy_check(tmp_path, "https://arena.example")
    assert check.returncode == 0, check.stderr
    assert "no issues (0 silenced)" in check.stdout


@pytest.mark.slow
def test_the_deploy_check_warns_about_plain_http(tmp_path):
    assert "SESSION_COOKIE_SECURE" in run_deploy_check(tmp_path, "http://arena.example").stderr


def test_manage_py_names_a_bad_setting_without_a_traceback(tmp_path):
    check = run_deploy_check(tmp_path, "arena.example")
    assert check.returncode == 1
    assert "SPAR_URL" in check.stderr and "Traceback" not in check.stderr
