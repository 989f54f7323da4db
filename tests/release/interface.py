"""Observes the interface of the Spar that is installed for a given Python."""

import json
import subprocess
import tarfile
from pathlib import Path

from tests.release.client import BOT, CRASHING_BOT, RECORDED
from tests.support import clean_environment

PRINT_SETTINGS = """
import json, os
os.cpu_count = lambda: 3
from arena import settings
values = {name: value for name, value in vars(settings).items() if name.startswith("SPAR_")}
values["SPAR_DEBUG"] = settings.DEBUG
values["SPAR_SECRET_KEY"] = settings.SECRET_KEY
values["SPAR_ALLOWED_HOSTS"] = settings.ALLOWED_HOSTS
values["SPAR_DATABASE_URL"] = settings.DATABASES["default"]["NAME"]
values["SPAR_STORAGE"] = settings.STORAGES["default"]
values["SPAR_EMAIL_FROM"] = settings.DEFAULT_FROM_EMAIL
values["SPAR_LOG_LEVEL"] = settings.LOGGING["loggers"]["arena"]["level"]
values["SPAR_DATA"] = settings.MEDIA_ROOT.parent
print(json.dumps(values, default=str, sort_keys=True))
"""
# These are only read as settings. Nothing connects to them.
OTHER_VALUES = {
    "SPAR_ALLOWED_HOSTS": "a.example.org,b.example.org",
    "SPAR_BROKER_URL": "redis://broker.example.org:6379/0",
    "SPAR_DATABASE_URL": "postgres://user@database.example.org/other",
    "SPAR_DEBUG": "true",
    "SPAR_EMAIL_FROM": "arena@example.org",
    "SPAR_EMAIL_URL": "smtp://mail.example.org",
    "SPAR_LOG_LEVEL": "WARNING",
    "SPAR_SECRET_KEY": "another key",
    "SPAR_SIGN_UP": "closed",
    "SPAR_STORAGE": '{"BACKEND": "django.core.files.storage.InMemoryStorage"}',
    "SPAR_URL": "https://spar.example.org",
}


def recorded(name):
    return json.loads((RECORDED / f"{name}.json").read_text())


def unpack_arena(folder):
    with tarfile.open(RECORDED / "arena.tar.xz") as archive:
        for member in archive:
            if member.isfile():
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(archive.extractfile(member).read())
    return json.loads((folder / "answers.json").read_text())


def run_for_json(python, folder, *arguments, **variables):
    environment = clean_environment(XDG_CACHE_HOME=folder / "cache", **variables)
    command = [python, "-P", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout.replace(str(folder), "."))


def describe(python, folder, *arguments):
    return run_for_json(python, folder, Path(__file__).with_name("describe.py"), *arguments)


def site_settings(python, folder):
    """The site's settings when no variable is set, and when every one is."""
    (folder / "spar-data").mkdir(exist_ok=True)
    (folder / "spar-data" / "secret-key").write_text("the key in the data folder")
    defaults = run_for_json(python, folder, "-c", PRINT_SETTINGS)
    numbers = {name: value + 1 for name, value in defaults.items() if type(value) in (int, float)}
    changes = numbers | OTHER_VALUES | {"SPAR_DATA": "other-data"}
    return {
        "defaults": defaults,
        "when_set": run_for_json(python, folder, "-c", PRINT_SETTINGS, **changes),
    }


def keys_of(value, path=""):
    """The path of every key in a JSON document, such as `standings[].bot`."""
    if isinstance(value, list):
        return {key for each in value for key in keys_of(each, f"{path}[]")}
    if isinstance(value, dict):
        paths = {f"{path}.{key}".lstrip("."): each for key, each in value.items()}
        return {*paths, *(key for name, each in paths.items() for key in keys_of(each, name))}
    return set()


PLAY = "--json --sandbox none --seed 1 --set max_rounds=1 --move-ms 1000"
JSON_CALLS = {
    "check": f"check crashing.py {PLAY}",
    "match": f"match bot.py crashing.py --boards 1 --cores 1 --replays replays {PLAY}",
    "duel": f"duel bot.py house:random --max-boards 2 --cores 1 {PLAY}",
    "tournament": f"tournament --format swiss bot.py house:random --boards 1 --cores 1 {PLAY}",
    "verify": "verify damaged.json --json",
    "ratings": "ratings results.csv --json",
    "doctor": "doctor --json",
}


def json_keys(python, folder, name, answers):
    (folder / "bot.py").write_text(BOT.format(bid=3, card=0))
    (folder / "crashing.py").write_text(CRASHING_BOT)
    (folder / "damaged.json").write_text("{}")
    results = answers["visitor"]["/api/v1/ladders/quick/results.csv"]["body"]
    (folder / "results.csv").write_text(results)
    document = run_for_json(python, folder, "-m", "spar", *JSON_CALLS[name].split())
    # The keys of `means` are headings for people, and depend on the machine.
    return sorted(key for key in keys_of(document) if not key.startswith("means."))


def submit_keys(python, folder, url, token):
    (folder / "foxtrot.py").write_text(CRASHING_BOT)
    arguments = ["-m", "spar", "submit", "foxtrot.py", "--json"]
    return sorted(keys_of(run_for_json(python, folder, *arguments, SPAR_URL=url, SPAR_TOKEN=token)))
