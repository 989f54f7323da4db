"""Creates the listeners, file, process and variable that the probes try to reach."""

import os
import secrets
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from sandbox.values import Limits

# The arguments of probes.py that test each guard. `create_probe_targets` fills in the braces.
PROBE_BY_GUARD = {
    "no network": "connect_tcp {port}",
    "no local sockets": "connect_unix_socket {marker}",
    "no files of the host": "read_file {file}",
    "no variables of the worker": "find_variable {marker}",
    "no other processes": "see_process {pid} {marker}",
    "own files read-only": "write_own_directory",
    "system files read-only": "find_writable_system",
    "no privileges": "gain_privileges",
    "no new namespaces": "make_namespace",
    "no watches on files": "watch_files",
    "no file locks": "lock_file",
    "memory": "fill_memory {memory} {hold}",
    "memory over several processes": "fill_memory_in_children {memory} {hold}",
    "shared memory": "fill_shared_memory {memory} {hold}",
    "no memory outside processes": "allocate_uncounted_memory",
    "scratch space": "fill_directory /tmp {scratch}",
    "/dev/shm": "fill_directory /dev/shm {scratch}",
    "threads": "start_threads {threads}",
    "processes": "start_processes {threads}",
}


@contextmanager
def create_probe_targets(
    limits: Limits, hold_seconds: float = 10
) -> Iterator[dict[str, list[str]]]:
    """Create the targets, and yield the arguments of probes.py for each guard.

    The probes ask for more than `limits` allow. Those that fill memory keep it for `hold_seconds`,
    so that a sandbox that polls has time to notice.
    """
    marker = f"SPAR_PROBE_{secrets.token_hex(8)}"
    with ExitStack() as stack:
        tcp_listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        unix_listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        unix_listener.bind(f"\0{marker}")
        unix_listener.listen()
        # Every user may read this file, so only the sandbox can block the probe.
        file = stack.enter_context(tempfile.NamedTemporaryFile("w", dir="/var/tmp"))
        print(marker, file=file, flush=True)
        os.fchmod(file.fileno(), 0o644)
        other_process = subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, env={marker: marker})
        stack.enter_context(other_process)
        os.environ[marker] = marker
        stack.callback(os.environ.pop, marker)
        values = {
            "marker": marker,
            "port": tcp_listener.getsockname()[1],
            "file": file.name,
            "pid": other_process.pid,
            "memory": limits.memory_mb * 3 // 2,
            "hold": hold_seconds,
            "scratch": limits.scratch_mb + 1,
            "threads": limits.threads + 1,
        }
        yield {guard: probe.format(**values).split() for guard, probe in PROBE_BY_GUARD.items()}
