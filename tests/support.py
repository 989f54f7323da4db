"""Small helpers that tests of every part share."""

import os
import random
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SPAR = [str(Path(sys.executable).with_name("spar"))]

SHORTEST_BOT = """\
import json, random, sys

for line in sys.stdin:
    message = json.loads(line)
    if "legal" in message:
        reply = {"id": message["id"], "action": random.choice(message["legal"])}
        print(json.dumps(reply), flush=True)
"""

_ports_given = set()


def find_program(program):
    return shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")


def skip_for(*packages):
    pytest.skip(f"needs the package{'s' * (len(packages) > 1)} {', '.join(packages)}")


def need(program, package):
    """The path of a program that the test runs itself, or a skip that names its package.

    A sandbox does not see our PATH. For what runs inside one, see `tests/sandbox_needs.py`.
    """
    return find_program(program) or skip_for(package)


def need_all(packages):
    """Skip unless every program is there. `packages` gives the package of each program."""
    if missing := {package for program, package in packages.items() if not find_program(program)}:
        skip_for(*sorted(missing))


def need_root(why):
    if os.geteuid() != 0:
        pytest.skip(f"needs root, {why}")


def clean_environment(**variables):
    """This environment without the test site's own settings, for a child process."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("SPAR_", "DJANGO_"))}
    if "SPAR_DATA" in os.environ:
        # Builds made by tests stay out of the user's own cache.
        kept["XDG_CACHE_HOME"] = f"{os.environ['SPAR_DATA']}/cache"
    if "SPAR_PYTHON_INDEX" in os.environ:
        kept["SPAR_PYTHON_INDEX"] = os.environ["SPAR_PYTHON_INDEX"]
    return kept | {name: str(value) for name, value in variables.items()}


def spar(*arguments, env=None, **options):
    """Run the real command to its end."""
    return subprocess.run(
        [*SPAR, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=clean_environment(**(env or {})),
        **options,
    )


def free_port():
    """A port that stays free while its server starts or restarts.

    The kernel hands out none this low by itself, and tests that run side by side have a range each.
    """
    first = 20_000 + 1000 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 12)
    for port in random.SystemRandom().sample(range(first, first + 1000), 1000):
        with socket.socket() as probe, suppress(OSError):
            if port not in _ports_given:
                probe.bind(("127.0.0.1", port))
                _ports_given.add(port)
                return port
    raise AssertionError(f"no port is free from {first} on")


def eventually(condition, seconds=90, what=None):
    """The first true value of `condition()`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"never happened: {what or condition}"
        time.sleep(0.1)
    return value
