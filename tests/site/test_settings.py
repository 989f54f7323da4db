"""How `spar.env` and the environment become settings, and how mistakes in them are reported."""

import importlib
import os
import re
import sys
from unittest import mock

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.support import ROOT, clean_environment, spar

CLOSED = "SPAR_SIGN_UP=closed\n"


@pytest.fixture
def load(tmp_path):
    """Return a function that imports the settings afresh, with this `spar.env` and environment."""

    def load(text, encoding="utf-8", name="spar.env", **variables):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        environment = clean_environment(SPAR_DATA=tmp_path, **variables)
        with (
            mock.patch.dict(os.environ, environment, clear=True),
            mock.patch.dict(sys.modules),
            mock.patch("arena.settings"),
        ):
            for module in [each for each in sys.modules if each.startswith("arena.settings")]:
                del sys.modules[module]
            return importlib.import_module("arena.settings")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_file_may_be_saved_in_any_usual_encoding(load, encoding):
    settings = load("# Øyvind's arena\r\nSPAR_SIGN_UP=closed\r\n", encoding)
    assert (settings.SPAR_SIGN_UP, settings.SETTINGS_PROBLEMS) == ("closed", [])


def test_a_file_that_cannot_be_decoded_stops_the_arena(load):
    with pytest.raises(ImproperlyConfigured, match="must be a readable text file"):
        load(CLOSED.encode("utf-16")[:-1])


def test_a_comment_after_a_value_is_removed(load):
    settings = load(
        'export  SPAR_SIGN_UP = "closed"  # not "open"\n'
        "SPAR_PROXIES= # none yet\n"
        "SPAR_BOTS_PER_USER=3\t#few\n"
        "SPAR_URL=https://spar.example.org # it's public\n"
        "SPAR_DATABASE_URL=postgres://spar:a#b@db.example.org/spar # ask me@example.org\n"
    )
    assert (settings.SPAR_SIGN_UP, settings.SPAR_PROXIES) == ("closed", 0)
    assert (settings.SPAR_BOTS_PER_USER, settings.SPAR_URL) == (3, "https://spar.example.org")
    database = settings.DATABASES["default"]
    assert (database["PASSWORD"], database["NAME"]) == ("a#b", "spar")
    assert settings.SETTINGS_PROBLEMS == []


@pytest.mark.parametrize(
    ("written", "key", "warnings"),
    [
        ("a#b", "a#b", 0),
        ("#ab", "#ab", 0),
        ("'a #b'", "a #b", 0),
        (r'"a\" #b"', 'a" #b', 0),
        ("a = b", "a = b", 0),
        ("a #b", "a #b", 1),
        ('"a" #b', '"a" #b', 1),
    ],
)
def test_a_secret_is_never_cut(load, written, key, warnings):
    settings = load(f"SPAR_SECRET_KEY={written}")
    assert (settings.SECRET_KEY, len(settings.SETTINGS_PROBLEMS)) == (key, warnings)


def test_an_error_that_a_comment_caused_says_so(load):
    with pytest.raises(ImproperlyConfigured, match="move it to its own line"):
        load('SPAR_STORAGE={"BACKEND": "x"} # old')


def test_a_databases_password_is_never_cut(load):
    settings = load("SPAR_DATABASE_URL=postgres://spar:a #b@db.example.org/spar")
    assert settings.DATABASES["default"]["PASSWORD"] == "a #b"


@pytest.mark.parametrize("hosts", ["a.test, b.test", "a.test b.test,", "a.test;b.test # both"])
def test_no_host_is_lost(load, hosts):
    assert load(f"SPAR_ALLOWED_HOSTS={hosts}").ALLOWED_HOSTS[3:] == ["a.test", "b.test"]


@pytest.mark.parametrize("name", ["SPAR_SIGNUP", "spar_sign_up", "SIGN_UP", "SPRA_SIGN_UP"])
def test_an_unknown_name_is_reported_with_the_nearest_one(load, name):
    assert [
        f"Line 2 of spar.env: {name} is not a setting, so it is ignored. "
        "The nearest name is SPAR_SIGN_UP."
    ] == load(f"\n{name}=closed").SETTINGS_PROBLEMS


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("", {"SPAR_SIGNUP": "closed"}, "The environment variable SPAR_SIGNUP is not a setting"),
        ("SPAR_SECRET_KEY: hunter2", {}, "Line 1 of spar.env: This line is ignored."),
        ("SPAR_SECRET_KEY=hunter2\0", {}, "Line 1 of spar.env: This line is ignored."),
        ("SPAR_SECRET_KEY=$hunter2", {}, "SPAR_SECRET_KEY is ignored."),
        ("CLOUD_KEY=hunter2 # old", {}, "part of the value of CLOUD_KEY"),
        (CLOSED + "SPAR_SIGN_UP=open", {}, "This replaces SPAR_SIGN_UP from line 1."),
        (CLOSED, {"SPAR_SIGN_UP": ""}, "An empty environment variable overrides SPAR_SIGN_UP."),
        (CLOSED, {"name": "spar.env.txt"}, "Rename it to spar.env."),
        ("SPAR_DATA=/srv/spar", {}, "SPAR_DATA has no effect in this file."),
        ("SPAR_ALLOWED_HOSTS=a.test:8000", {}, "a.test:8000, which matches no request"),
        ("SPAR_ALLOWED_HOSTS=https://a.test", {}, "https://a.test, which matches no request"),
    ],
)
def test_a_mistake_is_reported_without_its_secret(load, text, options, expected):
    (problem,) = load(text, **options).SETTINGS_PROBLEMS
    assert expected in problem
    assert "hunter2" not in problem


def test_documented_settings_and_other_programs_variables_are_not_reported(load):
    docs = "".join((ROOT / "docs" / page).read_text() for page in ["settings.md", "compose.md"])
    names = set(re.findall(r"`(SPAR_\w+)[`=]", docs)) - {"SPAR_DATA"}
    assert len(names) > 40
    assert load("AWS_REGION=north", **dict.fromkeys(names, "")).SETTINGS_PROBLEMS == []


def test_a_command_prints_the_warning_and_still_runs(tmp_path):
    (tmp_path / "spar.env").write_text("SPAR_SIGNUP=closed\n")
    result = spar("manage", "--data", tmp_path, "--version")
    assert result.returncode == 0
    assert "Warning: Line 1 of spar.env: SPAR_SIGNUP is not a setting" in result.stderr
