"""The release's data folder and its backup open today, and give the answers that they gave then."""

import csv
import io
import json
import sqlite3
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import psycopg
import pytest

from tests.release.client import PASSWORD, Client, answer, web_server
from tests.release.interface import recorded, unpack_arena
from tests.services import Postgres
from tests.support import spar
from tests.system.arena import manage

# Sentences for people, which may be reworded. Their keys must stay.
PROSE = {"detail", "ending", "label", "mend", "message", "note", "obstacle", "sentences", "text"}
PROSE |= {"tie_breaks", "title", "what"}
# These depend on the time or on the scheduler's policy, and `revision` only has to rise.
VOLATILE = {"last_used_at", "queue_position", "seconds_left", "revision"}

APPS = ["tournaments", "challenges", "ladders", "games", "bots", "jobs", "operations"]
APPS += ["accounts", "common"]
MIGRATE_BACK = f"""
from django.core.management import call_command
for app in {APPS}:
    call_command("migrate", app, "0001_initial")
"""
# A job's priority and account only decide the order of service, which a migration may change.
JOBS = "SELECT id, kind, subject, needs, state, paused FROM jobs_job ORDER BY id"
SOURCES = [
    "folder",
    pytest.param("backup on SQLite", marks=pytest.mark.slow),
    pytest.param("backup on PostgreSQL", marks=pytest.mark.postgres),
]


@pytest.fixture(scope="module", params=SOURCES)
def arena(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    stored, settings = unpack_arena(folder), {}
    jobs = query(folder / "data", {}, JOBS)
    with ExitStack() as stack:
        if request.param == "backup on PostgreSQL":
            settings["SPAR_DATABASE_URL"] = stack.enter_context(Postgres()).url
        if request.param == "folder":
            data = folder / "data"
            manage(data, settings, "migrate")
        else:
            data = folder / "restored"
            manage(data, settings, "restore", folder / "backup.tar")
        url = stack.enter_context(web_server(sys.executable, data, **settings))
        yield SimpleNamespace(url=url, data=data, settings=settings, jobs=jobs, **stored)


def query(data, settings, sql):
    url = settings.get("SPAR_DATABASE_URL")
    with closing(psycopg.connect(url) if url else sqlite3.connect(data / "spar.sqlite3")) as db:
        return db.execute(sql).fetchall()


def corrected_keys(path, old):
    """The keys, in this object and below it, whose released values were wrong or are prose."""
    if "/knockout/standings" in path:
        # The release gave a point for a bye in a knockout. The ranks must stay.
        return {"points", "Points"}
    names = {side["bot"] for side in old.get("sides") or old.get("bots") or [] if "bot" in side}
    is_match = "boards_done" in old
    keys = {"reason"} if is_match else set()
    if "bravo" in names and (old["venue"] == "league" if is_match else "/league/" in path):
        # Bravo was disqualified. The release counted its matches as forfeits in the standings,
        # but still showed them as they had been played.
        keys |= {"rank"} if is_match else {"rank", "wins", "score"}
    return keys


def differences(old, new, path, where="", ignored=PROSE | VOLATILE):
    if isinstance(old, dict) and isinstance(new, dict):
        ignored = ignored | corrected_keys(path, old)
        for key, value in old.items():
            if key not in new:
                yield f"{path} {where}.{key} is gone"
            elif key not in ignored:
                yield from differences(value, new[key], path, f"{where}.{key}", ignored)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, path, f"{where}[{place}]", ignored)
    elif new != (pytest.approx(old) if isinstance(old, float) else old):
        yield f"{path} {where} was {old!r:.200} and is now {new!r:.200}"


def comparable(given):
    if isinstance(given["body"], str):
        return given | {"body": list(csv.DictReader(io.StringIO(given["body"])))}
    return given


def check_answers(arena, prefix="/"):
    found = []
    for who, answers in arena.answers.items():
        with Client(arena.url) as client:
            if who == "ada":
                client.cookies["sessionid"] = arena.session
            for path in (path for path in answers if path.startswith(prefix)):
                found += differences(
                    comparable(answers[path]), comparable(answer(client, path)), path
                )
    assert not found, "\n".join(found)


def test_visitors_and_an_old_session_get_the_same_answers(arena):
    # Pages are slow to draw, and a restored backup holds the same rows as the folder.
    check_answers(arena, "/" if arena.data.name == "data" else "/api/")


def test_csv_files_keep_their_columns_in_order(arena):
    with Client(arena.url) as client:
        for path, header in recorded("csv_headers").items():
            assert (
                next(csv.reader(io.StringIO(answer(client, path)["body"])))[: len(header)] == header
            )


def test_points_per_deal_are_computed_from_the_games_that_the_release_stored(arena, tmp_path):
    with Client(arena.url) as client:
        standings = client.api("ladders/quick/standings/")["results"]
        download = answer(client, "/api/v1/ladders/quick/results.csv")["body"]
    (tmp_path / "results.csv").write_text(download)
    ratings = json.loads(spar("ratings", tmp_path / "results.csv", "--json").stdout)["ratings"]
    keys = ("bot", "version", "points", "points_low", "points_high")
    played = {tuple(row[key] for key in keys) for row in standings if row["games"]}
    assert len({points for _, _, points, *_ in played} - {None}) > 2
    assert played <= {tuple(row[key] for key in keys) for row in ratings}


def test_old_tokens_and_passwords_work(arena):
    for name, token in arena.tokens.items():
        with Client(arena.url, token) as client:
            assert client.api("me/")["username"] == name
    # The second time, it is checked against whatever hash has replaced the release's.
    for _ in range(2):
        with Client(arena.url) as browser:
            browser.submit_form("/account/sign-in/", login="ben", password=PASSWORD)
            assert browser.api("me/")["username"] == "ben"


def test_every_stored_replay_verifies(arena):
    stored = len(list((arena.data / "files" / "replays").rglob("*.json.gz")))
    report = json.loads(spar("verify", arena.data / "files" / "replays", "--json").stdout)
    assert (report["replays"], report["failures"]) == (stored, [])
    assert stored > 100


@pytest.mark.slow
def test_migrating_back_to_the_release_and_forwards_again_loses_no_job_and_no_result(arena):
    manage(arena.data, arena.settings, "shell", "--command", MIGRATE_BACK)
    applied = query(arena.data, arena.settings, "SELECT app, name FROM django_migrations")
    assert {name for app, name in applied if app in APPS} == {"0001_initial"}
    assert query(arena.data, arena.settings, JOBS) == arena.jobs != []
    priorities = query(arena.data, arena.settings, "SELECT priority FROM jobs_job")
    assert set(priorities) <= {(0,), (1,), (2,)}
    manage(arena.data, arena.settings, "migrate")
    check_answers(arena, "/api/v1/tournaments/")
    check_answers(arena, "/api/v1/matches/?")
