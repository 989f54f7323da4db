"""An arena in separate parts, on PostgreSQL and Redis, each of which a test may stop and start."""

import signal
import subprocess
import sys
from contextlib import ExitStack, suppress

import httpx
import psutil
import psycopg

from tests.services import Postgres, Redis
from tests.support import SPAR, clean_environment, eventually, free_port
from tests.system import arena


class Part:
    def __init__(self, name, command, folder, **variables):
        self.name, self.command, self.folder = name, list(map(str, command)), folder
        self.variables = variables
        self.process = None

    def start(self):
        with (self.folder / f"{self.name}.log").open("a") as log:
            environment = clean_environment(**self.variables)
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=environment, stdout=log, stderr=log
            )
        return self

    @property
    def log(self):
        return (self.folder / f"{self.name}.log").read_text()

    def family(self):
        with suppress(psutil.NoSuchProcess):
            head = psutil.Process(self.process.pid)
            return [head, *head.children(recursive=True)]
        return []

    def kill(self):
        family = self.family()
        send(family, signal.SIGKILL)
        self.process.wait()
        eventually(lambda: not arena.alive(family))

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.kill()


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


class Cluster(ExitStack):
    """The site and its scheduler. Keywords are their settings; workers are the test's to add."""

    def __init__(self, folder, server="arena.server", **settings):
        super().__init__()
        self.folder, self.data = folder, folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.server, self.settings = server, {"SPAR_WEB_PROCESSES": 2} | settings

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def _start(self):
        self.database = self.enter_context(Postgres())
        self.broker = self.enter_context(Redis())
        self.settings |= {
            "SPAR_DATA": self.data,
            "SPAR_DATABASE_URL": self.database.url,
            "SPAR_BROKER_URL": self.broker.url,
        }
        self.manage("migrate")
        site = [sys.executable, "-m", "gunicorn", "-c", f"python:{self.server}"]
        self.site = self.run("site", [*site, "-b", f"127.0.0.1:{self.port}"], **self.settings)
        self.scheduler = self.run("scheduler", [*SPAR, "manage", "scheduler"], **self.settings)
        eventually(self.is_healthy)

    def run(self, name, command, **variables):
        part = Part(name, command, self.folder, **variables).start()
        self.callback(part.stop)
        return part

    def is_healthy(self):
        with suppress(httpx.HTTPError):
            return httpx.get(f"{self.url}/healthz", trust_env=False).is_success
        return False

    def manage(self, *arguments):
        return arena.manage(self.data, self.settings, *arguments)

    def ask(self, code):
        return arena.ask(self.data, self.settings, code)

    def sql(self, query, *values):
        """Quicker than `ask`, for polling."""
        with psycopg.connect(self.database.url) as connection:
            return connection.execute(query, values).fetchall()
