"""An arena on PostgreSQL and Redis, whose processes a test can stop and start one by one."""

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


class Component:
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

    def process_tree(self):
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self.process.pid)
            return [parent, *parent.children(recursive=True)]
        return []

    def kill(self):
        processes = self.process_tree()
        send_signal(processes, signal.SIGKILL)
        self.process.wait()
        eventually(lambda: not arena.alive(processes))

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.kill()


def send_signal(processes, signal_number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal_number)


class Cluster(ExitStack):
    """The site and its scheduler. Keyword arguments are settings. Tests add the workers."""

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
        component = Component(name, command, self.folder, **variables).start()
        self.callback(component.stop)
        return component

    def is_healthy(self):
        with suppress(httpx.HTTPError):
            return httpx.get(f"{self.url}/healthz", trust_env=False).is_success
        return False

    def manage(self, *arguments):
        return arena.manage(self.data, self.settings, *arguments)

    def shell(self, code):
        return arena.run_in_shell(self.data, self.settings, code)

    def sql(self, query, *values):
        """Quicker than `shell`, for polling."""
        with psycopg.connect(self.database.url) as connection:
            return connection.execute(query, values).fetchall()
