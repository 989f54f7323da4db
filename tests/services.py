"""A private PostgreSQL and a private Redis, on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

from tests.support import eventually, free_port, need


class Service:
    """Stops when its block ends, and may be stopped and started again inside it."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="spar-service-"))
        self.port = free_port()
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, cwd=self.folder, **self.options()
            )
        eventually(self.is_up, what=f"{type(self).__name__} starts")

    def stop(self):
        """Stop it abruptly, as in a crash."""
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
            self.process = None

    def options(self):
        return {}


class Postgres(Service):
    stop_signal = signal.SIGQUIT

    def __init__(self):
        # Debian keeps the server's programs off the PATH, in a folder for each version.
        newest_first = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
        found = next(filter(shutil.which, newest_first), None) or need("initdb", "postgresql")
        super().__init__()
        self.programs = Path(found).parent
        if user := self.options().get("user"):
            shutil.chown(self.folder, user)
        initdb = [self.programs / "initdb", "--no-sync", "--auth=trust", "--username=spar"]
        initdb += ["--encoding=UTF8", "--locale=C.UTF-8", "data"]
        subprocess.run(initdb, cwd=self.folder, check=True, capture_output=True, **self.options())

    @property
    def url(self):
        return f"postgres://spar@127.0.0.1:{self.port}/postgres"

    def options(self):
        # PostgreSQL refuses to run as root.
        return {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}

    def command(self):
        # Without fsync it still survives its own crash, though not the machine's.
        settings = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        return [self.programs / "postgres", "-D", "data", *settings]

    def is_up(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


class Redis(Service):
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.program = need("redis-server", "redis-server")
        super().__init__()

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def client(self):
        return redis.Redis.from_url(self.url)

    def is_up(self):
        with suppress(redis.ConnectionError), self.client() as client:
            return client.ping()
        return False
