"""Follows docs/training.md on a new machine, for its test and its benchmark."""

import html
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.system.arena import Arena
from tests.system.author_machines import make_linux_machine

PASSWORD = "correct horse 42"


@contextmanager
def open_arena_and_machine(folder, cores=1):
    """Yield an arena whose ladders are closed, and the machine of an author with an account."""
    # The arena and the machine install the bot's NumPy from this folder. Bots run on this Python.
    wheels, script = folder / "wheels", "import platform; print(platform.python_version())"
    version = subprocess.check_output(["/usr/bin/python3", "-c", script], text=True).strip()
    download = ["download", "-q", "--only-binary", ":all:", "--python-version", version, "numpy"]
    subprocess.run([sys.executable, "-m", "pip", *download, "--dest", wheels], check=True)
    with Arena(folder, "--cores", str(cores), SPAR_PYTHON_INDEX=wheels) as arena:
        arena.shell(f"""
            from django.utils import timezone
            Ladder.objects.update(closed_at=timezone.now())
            User.objects.create_user("aase", password={PASSWORD!r})
        """)
        machine = make_linux_machine(folder)
        machine.environment["SPAR_PYTHON_INDEX"] = str(wheels)
        yield arena, machine


def read_commands(arena):
    """Return the guide's commands as the arena shows them, each as a list of words."""
    page = httpx.get(f"{arena.url}/docs/training/", trust_env=False).raise_for_status().text
    blocks = re.findall(r'<code class="language-sh">(.*?)</code>', page, re.DOTALL)
    return [shlex.split(line) for block in blocks for line in html.unescape(block).splitlines()]


def run_command(machine, words):
    return machine.run(*words, input=f"aase\n{PASSWORD}\n" if "login" in words else "").stdout
