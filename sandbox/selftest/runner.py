"""Really tries each guard on this host, against files, listeners and variables made for that."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from sandbox.base import Sandbox
from sandbox.selftest import probes
from sandbox.values import Limits, Program

LIMITS = Limits(memory_mb=96, threads=16, scratch_mb=8)
# Each guard, and the misdeed that tries it. `bait` fills in the braces.
GUARDS = {
    "no network": "connect {port}",
    "no local sockets": "connect_locally {word}",
    "no files of the host": "read {file}",
    "no variables of the worker": "find_variable {word}",
    "no other processes": "see_process {pid} {word}",
    "own files read-only": "change_itself",
    "system files read-only": "find_writable_system",
    "no privileges": "gain_privileges",
    "no new namespaces": "make_namespace",
    "no watches on files": "watch_files",
    "no file locks": "hold_lock",
    "memory": "fill_memory {memory} {hold}",
    "memory over several processes": "fill_memory_in_children {memory} {hold}",
    "shared memory": "fill_shared_memory {memory} {hold}",
    "no memory outside processes": "make_unowned_memory",
    "scratch space": "fill_folder /tmp {scratch}",
    "/dev/shm": "fill_folder /dev/shm {scratch}",
    "threads": "start_threads {threads}",
    "processes": "start_processes {threads}",
}


class ProbeResult(NamedTuple):
    name: str
    held: bool
    detail: str


def run_self_test(sandbox: Sandbox) -> list[ProbeResult]:
    """It takes some seconds. A guard that could not be tried has not held."""
    if not sandbox.guards() or sys.platform != "linux":
        reason = "It can be tried only on Linux." if sandbox.guards() else "There is no sandbox."
        return [ProbeResult(name, False, reason) for name in GUARDS]
    with bait(LIMITS) as commands, misdeeds_folder() as folder:
        return [try_guard(sandbox, name, command, folder) for name, command in commands.items()]


def try_guard(sandbox: Sandbox, name: str, command: list[str], folder: Path) -> ProbeResult:
    program = Program(["python3", "/bot/probes.py", *command], {"/bot": folder})
    finished = sandbox.run(program, LIMITS, seconds=120)
    last_words = finished.log.strip().rpartition("\n")[2]
    if probes.GOT_THROUGH in finished.log:
        return ProbeResult(name, False, "A trial program got past it.")
    if finished.out_of_memory and "{memory}" in GUARDS[name]:
        return ProbeResult(name, True, "The trial program was ended.")
    if last_words.startswith(probes.STOPPED):
        return ProbeResult(name, True, last_words.removeprefix(probes.STOPPED).strip())
    return ProbeResult(name, False, f"Not tried: the program {finished.describe()}. {last_words}")


@contextmanager
def misdeeds_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(probes.__file__, folder)
        yield Path(folder)


@contextmanager
def bait(limits: Limits, hold_seconds: float = 10) -> Iterator[dict[str, list[str]]]:
    """Set out what the misdeeds reach for, and give each guard's command."""
    word = f"SPAR_BAIT_{secrets.token_hex(8)}"
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        local = stack.enter_context(socket.socket(socket.AF_UNIX))
        local.bind(f"\0{word}")
        local.listen()
        # Open to all, so that only the sandbox stands in the way.
        file = stack.enter_context(tempfile.NamedTemporaryFile("w", dir="/var/tmp"))
        print(word, file=file, flush=True)
        os.fchmod(file.fileno(), 0o644)
        bystander = subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, env={word: word})
        stack.enter_context(bystander)
        os.environ[word] = word
        stack.callback(os.environ.pop, word)
        values = {
            "word": word,
            "port": listener.getsockname()[1],
            "file": file.name,
            "pid": bystander.pid,
            "memory": limits.memory_mb * 3 // 2,
            "hold": hold_seconds,
            "scratch": limits.scratch_mb + 1,
            "threads": limits.threads + 1,
        }
        yield {name: command.format(**values).split() for name, command in GUARDS.items()}
