"""Has the release fill a small arena, and records its data folder, its backup and its answers.

Give it a checkout of the release in which `make setup` has been run. It needs bubblewrap:

    python -m tests.release.record_data CHECKOUT

It writes `recorded/arena.tar.xz`, which holds `data/`, `backup.tar` and `answers.json`.
"""

import json
import os
import re
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.release.client import (
    BOT,
    CRASHING_BOT,
    PASSWORD,
    RECORDED,
    SHORT_RULES,
    Client,
    answer,
    web_server,
)
from tests.support import clean_environment, eventually
from tests.system.arena import Arena

OWNERS = {"alpha": "ada", "bravo": "ben", "charlie": "cleo", "delta": "cleo"}
HOUSE = ["house:random", "house:rulebook"]
TOURNAMENTS = ["league", "knockout", "held-back", "paused", "running", "open"]


def wait(condition, what):
    print(f"Waiting until {what}.", flush=True)
    return eventually(condition, 300, what)


class Story:
    """What the users do, in order."""

    def __init__(self):
        self.tokens, self.session, self.url = {}, "", ""
        self.clients = {}

    def move_to(self, url):
        self.url = url
        self.clients = {name: Client(url, token) for name, token in self.tokens.items()}

    def api(self, user, path, method="GET", **body):
        return self.clients[user].api(path, method, **body)

    def sign_up(self, url, admin_password):
        passwords = {"admin": admin_password}
        for name in ["cleo", "ben", "ada"]:
            browser = Client(url)
            browser.submit_form(
                "/account/sign-up/", username=name, password1=PASSWORD, password2=PASSWORD
            )
            passwords[name], self.session = PASSWORD, browser.cookies["sessionid"]
        for name, password in passwords.items():
            made = Client(url).api("tokens/", "POST", username=name, password=password, name="test")
            self.tokens[name] = made["token"]
        self.move_to(url)

    def prepare_ladders(self):
        self.api("admin", "ladders/", "POST", name="Quick", rules=SHORT_RULES)
        # House bots would otherwise play each other without end, and fill the archive.
        for ladder in self.clients["admin"].results("ladders/"):
            for bot in ["house:random", "house:counter", "house:search"]:
                path = f"ladders/{ladder['slug']}/disqualify/"
                self.api("admin", path, "POST", bot=bot, reason="The arena is kept small.")

    def upload(self, user, name, source):
        file = {"file": (f"{name}.py", source.encode())}
        response = self.clients[user].post("/api/v1/bots/", files=file, data={"notes": "A note."})
        return f"bots/{name}/versions/{response.raise_for_status().json()['number']}/"

    def add_bot(self, name, source, state="ready"):
        path = self.upload(OWNERS[name], name, source)
        wait(lambda: self.api(OWNERS[name], path)["state"] == state, f"{path} is {state}")

    def add_bots(self):
        for name, bid in [("alpha", 2), ("bravo", 3), ("charlie", 4), ("delta", 13)]:
            self.add_bot(name, BOT.format(bid=bid, card=0))
            entry = f"ladders/classic/entries/{name}/"
            client = self.clients[OWNERS[name]]
            wait(lambda c=client, e=entry: c.get(f"/api/v1/{e}").is_success, f"{name} has joined")
            if name == "alpha":
                wait(lambda e=entry: self.api("ada", e)["games"], "alpha has a classic rating")
            client.api(entry, "DELETE")
        self.add_bot("alpha", CRASHING_BOT, "failed")
        self.add_bot("alpha", BOT.format(bid=3, card=-1))

    def create_tournament(self, slug, format, bots, **settings):
        settings = {"rules": SHORT_RULES, "boards": 1, "entries_per_person": 2, **settings}
        self.api("ada", "tournaments/", "POST", name=slug, format=format, public=True, **settings)
        for bot in bots:
            self.api(OWNERS.get(bot, "ada"), f"tournaments/{slug}/entries/", "POST", bot=bot)

    def organise(self, slug, action, **body):
        self.api("ada", f"tournaments/{slug}/{action}/", "POST", **body)

    def play(self, slug, matches):
        def played():
            path = f"tournaments/{slug}/fixtures/?everything=true"
            fixtures = self.clients["ada"].results(path)
            return sum(each["stage"] == "settled" for each in fixtures) >= matches

        self.organise(slug, "start")
        wait(played, f"{slug} has {matches} results")

    def finish(self, slug):
        path = f"tournaments/{slug}/"
        wait(lambda: self.api("ada", path)["state"] == "finished", f"{slug} has finished")

    def hold_tournaments(self):
        self.create_tournament("league", "round-robin", [*OWNERS, *HOUSE])
        self.play("league", 6)
        self.organise("league", "pause")
        self.organise("league", "entries/delta/withdraw", reason="Its owner is away.")
        self.organise("league", "entries/bravo/disqualify", reason="It was copied.")
        self.organise("league", "resume")
        self.finish("league")

        self.create_tournament("knockout", "single-elimination", [*OWNERS, "house:rulebook"])
        self.organise("knockout", "start")
        self.finish("knockout")

        self.create_tournament("held-back", "swiss", OWNERS, rounds=2, hold_back=True)
        self.play("held-back", 4)
        self.organise("held-back", "reveal")

        self.create_tournament("paused", "round-robin", OWNERS)
        self.play("paused", 1)
        self.organise("paused", "pause")

        # It is resumed once the worker has gone, so that its jobs stay in the queue.
        self.create_tournament("running", "round-robin", OWNERS, top=2)
        self.play("running", 1)
        self.organise("running", "pause")

        self.create_tournament("open", "swiss", ["bravo", "charlie", "house:random"])

    def challenge_and_rate(self):
        self.api("ada", "challenges/", "POST", bot="alpha", opponent="delta", ladder="quick")
        wait(lambda: self.api("ada", "challenges/1/")["ended_at"], "the first challenge has ended")
        for bot in ["alpha", "bravo", "charlie"]:
            self.api(OWNERS[bot], "ladders/quick/entries/", "POST", bot=bot)
        self.api("ada", "challenges/", "POST", bot="alpha", opponent="bravo", ladder="quick")

        def rated():
            rows = self.clients["ada"].results("ladders/quick/standings/")
            return sum(bool(row["games"]) for row in rows) == 4

        wait(rated, "the ladder has ratings")
        wait(lambda: self.api("ada", "challenges/2/")["games"], "the second challenge has begun")

    def leave_work_queued(self):
        self.organise("running", "resume")
        self.upload("ben", "echo", BOT.format(bid=1, card=0))
        assert not self.api("ada", "challenges/2/")["ended_at"], "The challenge ended. Run again."

    def paths(self):
        """What to ask, by who asks it."""
        ada = self.clients["ada"]
        matches = ada.results("matches/?page_size=200")
        public = ["bots/", "ladders/", "tournaments/", "matches/?page_size=200"]
        own = ["me/", "tokens/", "notices/", "me/invitations/", "challenges/", "challenges/2/"]
        pages = ["/", "/rules/", "/guides/first-bot/", "/guides/organise/", "/status/", "/bots/"]
        pages += ["/ladders/", "/tournaments/", "/matches/", "/bots/mine/", "/account/"]
        pages += ["/challenges/", "/challenges/1/", "/challenges/2/"]
        for bot in [*OWNERS, "echo"]:
            public += [f"bots/{bot}/{part}" for part in ["", "versions/", "versions/1/"]]
            pages += [f"/bots/{bot}/"]
        for version in ["bots/alpha/versions/1/", "bots/alpha/versions/2/"]:
            own += [version, f"{version}checks/", f"{version}source/"]
            pages += [f"/{version}"]
        for slug in ["classic", "quick"]:
            parts = ["", "standings/", "record/", "entries/alpha/", "results.csv"]
            public += [f"ladders/{slug}/{part}" for part in parts]
            pages += [f"/ladders/{slug}/", f"/ladders/{slug}/bots/alpha/"]
        for slug in TOURNAMENTS:
            parts = ["", "standings/", "fixtures/", "record/", "entries/"]
            public += [f"tournaments/{slug}/{part}" for part in parts]
            own += [f"tournaments/{slug}/{part}" for part in ["desk/", "fixtures/?everything=true"]]
            pages += [f"/tournaments/{slug}/{part}" for part in ["", "manage/", "standings.csv"]]
        parts = ["standings", "cross-table", "matches", "entrants", "about", "record", "screen"]
        pages += [f"/tournaments/league/{part}/" for part in [*parts, "entrants/bravo"]]
        pages += ["/tournaments/knockout/bracket/"]
        # One match of each venue and state, so that the hidden ones are among them.
        for match in {(m["venue"], m["state"]): m["id"] for m in matches}.values():
            public += [f"matches/{match}/{part}" for part in ["", "games/", "games/1/0/replay/"]]
            pages += [f"/matches/{match}/"]
        for fixture in ada.results("tournaments/held-back/fixtures/?everything=true"):
            public += [f"matches/{fixture['match']}/{part}" for part in ["", "games/1/0/replay/"]]
        return {
            "visitor": [f"/api/v1/{path}" for path in public],
            "ada": [f"/api/v1/{path}" for path in own] + pages,
        }

    def answers(self):
        clients = {"visitor": Client(self.url), "ada": Client(self.url)}
        clients["ada"].cookies["sessionid"] = self.session
        answers = {
            who: {path: answer(clients[who], path) for path in paths}
            for who, paths in self.paths().items()
        }
        return {"tokens": self.tokens, "session": self.session, "answers": answers}


def make_timeless(database):
    """The only changes that the release does not make itself."""
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript("""
            UPDATE django_session SET expire_date = '2200-01-01 00:00:00';
            UPDATE operations_pulse SET at = datetime(at, '-1 day');
            UPDATE jobs_worker SET name = 'worker';
            VACUUM;
        """)


def pack(folder, names):
    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    # One archive for all, since the backup repeats the folder's files and then costs little.
    with tarfile.open(RECORDED / "arena.tar.xz", "w:xz") as archive:
        for name in names:
            archive.add(folder / name, name, filter=anonymous)


def record(checkout, folder):
    python, spar, data = checkout / ".venv/bin/python", checkout / ".venv/bin/spar", folder / "data"

    def manage(*arguments):
        command = [spar, "manage", "--data", data, *arguments]
        return subprocess.check_output(command, env=clean_environment(), text=True)

    story = Story()
    admin_password = re.search(r"password  (\S+)", manage("prepare"))[1]
    with web_server(python, data) as url:
        story.sign_up(url, admin_password)
        story.prepare_ladders()
    with Arena(folder, command=[spar]) as arena:
        story.move_to(arena.url)
        story.add_bots()
        story.hold_tournaments()
        story.challenge_and_rate()
    with web_server(python, data) as url:
        story.move_to(url)
        story.leave_work_queued()
        (folder / "answers.json").write_text(json.dumps(story.answers(), indent=1))
    make_timeless(data / "spar.sqlite3")
    manage("backup", folder / "backup.tar")
    # The log, the broker's messages and the worker's cache name this machine and its paths.
    kept = ["spar.sqlite3", "files", "secret-key", "worker-token"]
    pack(folder, [*(f"data/{name}" for name in kept), "backup.tar", "answers.json"])


if __name__ == "__main__":
    # The release must import its own code.
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(sys.argv[1]).resolve(), Path(scratch))
