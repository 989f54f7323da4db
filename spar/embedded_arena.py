"""Runs a whole arena on one machine for `spar up`: the site, the scheduler and a worker."""

import errno
import fcntl
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from spar.arena_log import ArenaLog
from spar.errors import CommandError
from spar.supervisor import ChildProcess, Supervisor
from spar.worker_process import make_worker_process, resolve_languages_path

# -P keeps the current folder off sys.path, since a user may have their own spades.py there.
PYTHON = [sys.executable, "-P"]
MANAGE = [*PYTHON, "-m", "django"]
PORT_RETRY_SECONDS = 10
LOOPBACK = "127.0.0.1"


def serve(data: Path, host: str, port: int, sandbox: str, cores: int | None) -> None:
    with (
        _lock_data_folder(data) as was_killed,
        _listen(host, port, should_retry=was_killed) as listener,
        _listen(LOOPBACK, 0, should_retry=False) as worker_listener,
    ):
        os.environ |= {"SPAR_DATA": str(data), "DJANGO_SETTINGS_MODULE": "arena.settings"}
        resolve_languages_path(Path.cwd())
        # This also reads spar.env into the environment that the children get.
        try:
            from arena.settings.deployment import SPAR_BROKER_URL, SPAR_URL
        except ImproperlyConfigured as error:
            raise CommandError(error) from error
        resolve_languages_path(data)  # spar.env may have set it, relative to the data folder.

        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        name = f"[{address}]" if ":" in address else address
        if host not in ("127.0.0.1", "localhost", "::1"):
            allowed = os.environ.get("SPAR_ALLOWED_HOSTS") or ("" if SPAR_URL else "*")
            # `_announce_when_ready` uses this host name, whatever the public one is.
            os.environ["SPAR_ALLOWED_HOSTS"] = f"{allowed},{name}"
        port = listener.getsockname()[1]
        url = f"http://{name}:{port}"

        # The last run's broker messages are stale.
        shutil.rmtree(data / "broker", ignore_errors=True)
        token_file = data / "worker-token"
        prepare = [*PYTHON, "-m", "spar", "manage", "prepare", "--skip-checks"]
        prepare += ["--worker-token-file", str(token_file)]
        if subprocess.run(prepare, cwd=data, check=False).returncode:
            raise CommandError(f"The arena in {data} could not be set up. See the error above.")

        children = [
            _make_web_server("site", listener, data),
            # The worker has its own server, so that a busy site cannot delay its jobs.
            _make_web_server("worker API", worker_listener, data, "arena.worker_api_server"),
            ChildProcess("scheduler", [*MANAGE, "scheduler"], dict(os.environ), data),
            make_worker_process(
                site=f"http://{LOOPBACK}:{worker_listener.getsockname()[1]}",
                token=token_file.read_text().strip(),
                broker=SPAR_BROKER_URL,
                sandbox=sandbox,
                cores=cores,
                name="",
                cache=data / "worker",
            ),
        ]
        greeting = f"Spar is up at {url}/\nIts data and log are in {data}. Press Ctrl-C to stop it."
        threading.Thread(
            target=_announce_when_ready, args=[address, port, greeting], daemon=True
        ).start()
        if not Supervisor(children, ArenaLog(data / "spar.log").log_line).run():
            raise CommandError("The site rejected its own worker. See the error above.")
    with suppress(OSError):
        print("\nSpar has stopped.")


def _make_web_server(
    name: str, listener: socket.socket, data: Path, config: str = "arena.server"
) -> ChildProcess:
    command = [*PYTHON, "-m", "gunicorn", "-c", f"python:{config}"]
    command += ["--bind", f"fd://{listener.fileno()}"]
    return ChildProcess(name, command, dict(os.environ), data, pass_fds=(listener.fileno(),))


@contextmanager
def _lock_data_folder(data: Path) -> Iterator[bool]:
    """Lock the data folder, and yield whether the last run in it was killed."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (data / "up.lock").open("a+") as lock:
        lock.seek(0)
        last_pid = lock.read().strip()
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CommandError(
                f"Spar is already running with the data in {data} (process {last_pid}). "
                "Stop it, or choose a different --data and --port."
            ) from None
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        try:
            yield bool(last_pid)
        finally:
            lock.truncate(0)


def _listen(host: str, port: int, *, should_retry: bool) -> socket.socket:
    """Open a socket for a web server to inherit, so that requests wait while it restarts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # After a run was killed, its web processes keep the port for a moment.
    deadline = time.monotonic() + (PORT_RETRY_SECONDS if should_retry else 0)
    while True:
        try:
            return socket.create_server((host, port), family=family, backlog=1024)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                number = error.errno or 0
                reason = os.strerror(number) if number > 0 else "the host name is unknown"
                raise CommandError(f"Port {port} on {host} cannot be used: {reason}.") from None
            if time.monotonic() >= deadline:
                raise CommandError(
                    f"Port {port} is in use. Stop the program that uses it, or choose another: "
                    f"`spar up --port {port + 1}`, or `make run PORT={port + 1}`."
                ) from None
            time.sleep(0.2)


def _announce_when_ready(address: str, port: int, greeting: str) -> None:
    while True:
        with suppress(OSError, HTTPException):
            connection = HTTPConnection(address, port)
            connection.request("GET", "/healthz")
            connection.getresponse().close()
            print(greeting, flush=True)
            return
        time.sleep(0.2)
