"""The embedded arena of `spar up`."""

import errno
import fcntl
import logging.handlers
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from spar.errors import Failure
from spar.supervisor import Child, Supervisor
from spar.worker_process import pin_languages, worker_child

# Without the current folder on the path, where a user may have a spades.py of their own.
PYTHON = [sys.executable, "-P"]
MANAGE = [*PYTHON, "-m", "django"]
ROUTINE_LINE = re.compile(r"\S+ \S+ (INFO|DEBUG) |$|worker: Warm shutdown")
LOG_BYTES = 20 << 20
LINGER_SECONDS = 10
LOOPBACK = "127.0.0.1"


def serve(data: Path, host: str, port: int, sandbox: str, cores: int | None) -> None:
    with (
        _sole_use(data) as was_killed,
        _listen(host, port, patient=was_killed) as listener,
        _listen(LOOPBACK, 0, patient=False) as worker_listener,
    ):
        os.environ |= {"SPAR_DATA": str(data), "DJANGO_SETTINGS_MODULE": "arena.settings"}
        pin_languages(Path.cwd())
        # This also reads spar.env into the environment that the children get.
        try:
            from arena.settings.deployment import SPAR_BROKER_URL, SPAR_URL
        except ImproperlyConfigured as error:
            raise Failure(error) from error
        pin_languages(data)  # if spar.env named it

        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        name = f"[{address}]" if ":" in address else address
        if host not in ("127.0.0.1", "localhost", "::1"):
            allowed = os.environ.get("SPAR_ALLOWED_HOSTS") or ("" if SPAR_URL else "*")
            # `_announce` calls the site by this name, whatever people call it.
            os.environ["SPAR_ALLOWED_HOSTS"] = f"{allowed},{name}"
        port = listener.getsockname()[1]
        url = f"http://{name}:{port}"

        # The last run's messages are of no use, and a damaged one would end the worker.
        shutil.rmtree(data / "broker", ignore_errors=True)
        token_file = data / "worker-token"
        prepare = [*PYTHON, "-m", "spar", "manage", "prepare", "--skip-checks"]
        prepare += ["--worker-token-file", str(token_file)]
        if subprocess.run(prepare, cwd=data, check=False).returncode:
            raise Failure(f"The arena in {data} could not be made ready. The cause is above.")

        children = [
            _web_server("site", listener, data),
            # A server of its own, so that no rush of people keeps the worker from its jobs.
            _web_server("worker API", worker_listener, data, "arena.worker_api_server"),
            Child("scheduler", [*MANAGE, "scheduler"], dict(os.environ), data),
            worker_child(
                site=f"http://{LOOPBACK}:{worker_listener.getsockname()[1]}",
                token=token_file.read_text().strip(),
                broker=SPAR_BROKER_URL,
                sandbox=sandbox,
                cores=cores,
                name="",
                cache=data / "worker",
            ),
        ]
        greeting = f"Spar is up at {url}/\nIts data and log are in {data}. Ctrl-C stops it."
        threading.Thread(target=_announce, args=[address, port, greeting], daemon=True).start()
        if not Supervisor(children, _reporter(data / "spar.log")).run():
            raise Failure("The site refused its own worker. The cause is above.")
    with suppress(OSError):
        print("\nSpar has stopped.")


def _web_server(
    name: str, listener: socket.socket, data: Path, config: str = "arena.server"
) -> Child:
    command = [*PYTHON, "-m", "gunicorn", "-c", f"python:{config}"]
    command += ["--bind", f"fd://{listener.fileno()}"]
    return Child(name, command, dict(os.environ), data, keep_open=(listener.fileno(),))


@contextmanager
def _sole_use(data: Path) -> Iterator[bool]:
    """Holds the data folder, and says whether the last run in it was killed."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (data / "up.lock").open("a+") as lock:
        lock.seek(0)
        last = lock.read().strip()
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(
                f"Spar is running on {data} already, as process {last}. "
                "Stop it, or give another --data and --port."
            ) from None
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        try:
            yield bool(last)
        finally:
            lock.truncate(0)


def _listen(host: str, port: int, *, patient: bool) -> socket.socket:
    """Bound here and lent to the site, so that requests wait while a dead site is started again."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # The web processes of a run that was killed take a moment to notice.
    deadline = time.monotonic() + (LINGER_SECONDS if patient else 0)
    while True:
        try:
            return socket.create_server((host, port), family=family, backlog=1024)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                number = error.errno or 0
                reason = os.strerror(number) if number > 0 else "no such address"
                raise Failure(f"Port {port} on {host} cannot be used: {reason}.") from None
            if time.monotonic() >= deadline:
                raise Failure(
                    f"Port {port} is in use. Stop what uses it, or choose another: "
                    f"`spar up --port {port + 1}`, or `make run PORT={port + 1}`."
                ) from None
            time.sleep(0.2)


def _announce(address: str, port: int, greeting: str) -> None:
    while True:
        with suppress(OSError, HTTPException):
            connection = HTTPConnection(address, port)
            connection.request("GET", "/healthz")
            connection.getresponse().close()
            print(greeting, flush=True)
            return
        time.sleep(0.2)


def _reporter(path: Path) -> Callable[[str], None]:
    """Every line goes to the log, and all but the routine ones to the terminal."""
    file = logging.handlers.RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=2)

    def report(line: str) -> None:
        file.handle(logging.makeLogRecord({"msg": line}))
        if not ROUTINE_LINE.match(line):
            print(line, file=sys.stderr, flush=True)

    return report
