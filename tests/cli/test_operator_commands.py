"""How `spar up`, `spar manage` and `spar worker` report an operator's mistakes."""

import subprocess
import sys

import pytest

from tests.support import clean_environment, eventually, free_port, spar
from tests.system.arena import Arena

PRINT_SETTINGS = (
    "import arena.settings as s; print(s.SPAR_SIGN_UP, s.SPAR_PROXIES, s.SPAR_CHALLENGE_SECONDS)"
)


def get_error(result):
    assert result.returncode and "Traceback" not in result.stderr, result.stdout + result.stderr
    return result.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SPAR_KEEP_REPLAYS_DAYS", "-1"),
        ("SPAR_LEASE_SECONDS", "2m"),
        ("SPAR_LEASE_SECONDS", "0"),
        ("SPAR_WEB_PROCESSES", "many"),
        ("SPAR_SIGN_UP", "invite"),
        ("SPAR_LOG_LEVEL", "loud"),
        ("SPAR_URL", "spar.example.org"),
        ("SPAR_DATABASE_URL", "localhost/spar"),
        ("SPAR_BROKER_URL", "localhost:6379"),
        ("SPAR_STORAGE", "s3"),
    ],
)
def test_a_bad_setting_is_named_in_a_message(tmp_path, name, value):
    assert name in get_error(spar("manage", "--data", tmp_path, "check", env={name: value}))


def test_up_names_a_bad_setting_too(tmp_path):
    (tmp_path / "spar.env").write_text("SPAR_BOTS_PER_USER=twenty\n")
    result = spar("up", "--data", tmp_path, "--port", 0, timeout=90)
    assert "SPAR_BOTS_PER_USER" in get_error(result)


def test_spar_env_may_have_a_bom_crlf_spaces_and_empty_values(tmp_path):
    lines = "SPAR_SIGN_UP = closed\r\nSPAR_PROXIES=\r\nSPAR_CHALLENGE_SECONDS=1e3\r\n"
    (tmp_path / "spar.env").write_text(lines, encoding="utf-8-sig")
    environment = clean_environment(SPAR_DATA=tmp_path)
    shown = subprocess.check_output(
        [sys.executable, "-c", PRINT_SETTINGS], env=environment, text=True
    )
    assert shown.split() == ["closed", "0", "1000.0"]


def test_a_folder_without_an_arena_gives_no_empty_backup(tmp_path):
    result = spar("manage", "--data", tmp_path, "backup", tmp_path / "empty.tar")
    assert "no arena" in get_error(result)
    assert not (tmp_path / "empty.tar").exists()


@pytest.mark.slow
def test_an_unreachable_database_is_reported_without_a_traceback(tmp_path):
    env = {"SPAR_DATABASE_URL": f"postgres://spar@127.0.0.1:{free_port()}/spar"}
    result = spar("up", "--data", tmp_path, "--port", 0, env=env, timeout=90)
    assert "The database cannot be used" in get_error(result)


@pytest.mark.parametrize(
    ("site", "broker", "level", "named"),
    [
        ("http://127.0.0.1:port", "redis://127.0.0.1:1/0", "INFO", "--site"),
        ("http://127.0.0.1:1", "redis://127.0.0.1:port/0", "INFO", "--broker"),
        ("http://127.0.0.1:1", "redis://127.0.0.1:1/0", "loud", "SPAR_LOG_LEVEL"),
    ],
)
def test_a_worker_with_invalid_options_says_why_and_exits(tmp_path, site, broker, level, named):
    call = ["worker", "--site", site, "--broker", broker, "--token", "t", "--cache", tmp_path]
    assert named in get_error(spar(*call, env={"SPAR_LOG_LEVEL": level}, timeout=90))


@pytest.mark.slow
def test_the_site_accepts_its_own_worker_at_an_address_that_is_not_its_url(tmp_path):
    options = ("--host", "127.0.0.2", "--cores", "1", "--sandbox", "none")
    with Arena(tmp_path, *options, SPAR_URL="http://spar.test") as arena:
        eventually(lambda: "is working for" in arena.log or arena.process.poll() is not None)
        assert arena.process.poll() is None, arena.output


@pytest.mark.slow
def test_spar_languages_may_be_relative_to_the_current_folder(tmp_path):
    (tmp_path / "more.toml").write_text('[snake]\nextends = "python"\nextensions = [".snake"]\n')
    with Arena(tmp_path, "--cores", "1", "--sandbox", "none", SPAR_LANGUAGES="more.toml") as arena:
        eventually(lambda: "snake" in arena.get("/api/v1/status/")["languages"])
