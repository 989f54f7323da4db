"""Brings docker-compose.yml up on a private engine and plays an uploaded bot through it.

It needs root and Compose 2.24 or later, uses no image registry, and takes too long for CI:

    python -m tests.deploy.compose_up [PATH OF docker-compose]
"""

import ctypes
import json
import os
import re
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.sandbox.docker_engine import BASE_IMAGE, shared_engine
from tests.support import ROOT, clean_environment, eventually, spar

SITE = "http://127.0.0.1:8000"
BASE, STAND_INS = "spar-base:trusting", "spar-stand-ins"
CLONE_NEWNET = 0x40000000


class Stack:
    def __init__(self, engine, program):
        self.engine = engine
        self.command = [*program, "--project-name=spar-trial", "--env-file=/dev/null"]
        self.environment = clean_environment(
            DOCKER_HOST=engine.url,
            DOCKER_BUILDKIT=0,
            SPAR_DOCKER_SOCKET=engine.socket,
            SPAR_WORKERS=1,
            BASE_IMAGE=BASE,
            POSTGRES_IMAGE=STAND_INS,
            REDIS_IMAGE=STAND_INS,
        )

    def __call__(self, *arguments, **options):
        command = [*self.command, *arguments]
        options = {"cwd": ROOT, "env": self.environment, "text": True, "check": True} | options
        return subprocess.run(command, stdout=subprocess.PIPE, **options).stdout

    def containers(self):
        found = self.engine.client.containers.list(filters={"name": "spar-trial"})
        return [container.attrs for container in found]


def make_images(engine):
    """The base trusts what this machine trusts, in case its package mirror is a private one."""
    with tempfile.TemporaryDirectory() as context:
        shutil.copy(ssl.get_default_verify_paths().cafile, Path(context, "trusted.pem"))
        recipe = Path(context, "Dockerfile")
        recipe.write_text(f"FROM {BASE_IMAGE}\nCOPY trusted.pem /\nENV PIP_CERT=/trusted.pem")
        engine.build(BASE, recipe, context)
    recipe = Path(__file__).with_name("stand_ins.Dockerfile")
    engine.build(STAND_INS, recipe, recipe.parent, BASE_IMAGE=BASE)


def get(path, **parameters):
    return httpx.get(SITE + path, params=parameters, trust_env=False).raise_for_status().json()


def rated_games(bot):
    rows = get("/api/v1/ladders/classic/standings/")["results"]
    return sum(row["games"] for row in rows if row["bot"] == bot)


def check_exposure(stack):
    for container in stack.containers():
        service = container["Config"]["Labels"]["com.docker.compose.service"]
        assert not container["HostConfig"]["Privileged"]
        assert bool(container["HostConfig"]["PortBindings"]) == (service == "site")
    secret = stack("exec", "-T", "postgres", "cat", "/secrets/database/password").strip()
    assert len(secret) == 48
    seen = stack("exec", "-T", "worker", "sh", "-c", "env; grep -rs '' /secrets /data; true")
    assert "redis://" in seen and secret not in seen and "secret-key" not in seen
    lookup = ("getent", "hosts", "postgres")
    assert stack("exec", "-T", "site", *lookup)
    assert not stack("exec", "-T", "worker", *lookup, check=False)
    assert "NOAUTH" in stack("exec", "-T", "redis", "redis-cli", "ping")


def submit_a_starter(stack):
    password = re.search(r"password  (\S+)", stack("logs", "prepare"))[1]
    with tempfile.TemporaryDirectory() as home:
        options = {"env": {"HOME": home, "XDG_CONFIG_HOME": home}, "cwd": home}
        for arguments in (
            ["login", SITE, "--username", "admin"],
            ["new", "newcomer", "--language", "cpp"],
            ["submit", "newcomer"],
        ):
            done = spar(*arguments, input=password + "\n", **options)
            assert done.returncode == 0, done.stdout + done.stderr


def try_out(stack):
    stack("up", "--detach", "--wait", "site", "scheduler", "worker")
    check_exposure(stack)
    print("Up and healthy. Only the site is published, and workers hold none of its secrets.")

    submit_a_starter(stack)
    games = eventually(lambda: rated_games("newcomer"), 600, "the upload is rated")
    print(f"An uploaded C++ bot was built, checked and rated on {games} games.")

    stack("up", "--detach", "--no-deps", "--scale", "worker=2", "worker")
    eventually(lambda: get("/api/v1/status/")["workers"] == 2, 300, "a second worker joins")
    print("Scaled to two workers:", json.dumps(get("/api/v1/status/")))

    bots = {"label": "spar.owner"}
    eventually(lambda: stack.engine.client.api.containers(filters=bots), 300, "a bot runs")
    stack("kill", "worker")
    left = {found["Id"] for found in stack.engine.client.api.containers(all=True, filters=bots)}
    stack("down")
    stack("up", "--detach", "--wait", "site", "scheduler", "worker")
    assert rated_games("newcomer") >= games
    assert "password" not in stack("logs", "prepare")

    def reaped():
        return not left & {found["Id"] for found in stack.engine.client.api.containers(all=True)}

    eventually(reaped, 300, "what the killed workers left is removed")
    print(f"The data outlasted `down`. {len(left)} containers of killed workers were removed.")


def main(*program):
    with shared_engine() as engine:
        make_images(engine)
        stack = Stack(engine, program or ("docker", "compose"))
        with engine.online():
            # The published port is in the engine's network namespace.
            with Path(f"/proc/{engine.pid}/ns/net").open() as namespace:
                assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
            try:
                stack("down", "--volumes")
                try_out(stack)
            except BaseException:
                print(stack("logs", "--tail=40"), file=sys.stderr)
                raise
            finally:
                stack("down", "--volumes")


if __name__ == "__main__":
    # The services restart with the engine, so they must not be left behind in it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    main(*map(os.path.abspath, sys.argv[1:]))
