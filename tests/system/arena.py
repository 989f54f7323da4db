"""A real `spar up`, for tests that use the arena from outside."""

import json
import re
import signal
import subprocess
import textwrap

import httpx
import psutil

from tests.support import SPAR, clean_environment, eventually, free_port, spar


class Arena:
    """`with Arena(tmp_path) as arena:` serves at `arena.url`. Keyword arguments are settings."""

    def __init__(self, folder, *arguments, command=SPAR, **settings):
        self.folder, self.data = folder, folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*command, "up", "--port", str(self.port), "--data", str(self.data)]
        self.command += arguments or ["--cores", "1"]
        # The expert's build, check and first games would slow every test that does not concern it.
        self.settings = {"SPAR_INSTALL_EXPERT": False} | settings
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self.folder / "terminal").open("w") as terminal:
            self.process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env=clean_environment(**self.settings),
                stdout=terminal,
                stderr=terminal,
            )
        eventually(lambda: "Spar is up" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output

    def stop(self):
        """Stop the arena as Ctrl-C does."""
        if self.process:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(60)

    @property
    def output(self):
        return (self.folder / "terminal").read_text()

    @property
    def log(self):
        """The file appears with its first line, which may come after the arena is up."""
        path = self.data / "spar.log"
        return path.read_text() if path.exists() else ""

    @property
    def admin_password(self):
        return re.search(r"password  (\S+)", self.output)[1]

    def processes(self):
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def get(self, path, **parameters):
        answer = httpx.get(self.url + path, params=parameters, timeout=60, trust_env=False)
        return answer.raise_for_status().json()

    def manage(self, *arguments):
        return manage(self.data, self.settings, *arguments)

    def shell(self, code):
        return run_in_shell(self.data, self.settings, code)


def manage(data, settings, *arguments):
    done = spar("manage", "--data", data, *arguments, env=settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_in_shell(data, settings, code):
    """Run code in an arena's Django shell, and return the value of its variable `answer`."""
    script = f"answer = None\n{textwrap.dedent(code)}\nimport json\nprint(json.dumps(answer))"
    return json.loads(manage(data, settings, "shell", "--command", script).splitlines()[-1])


def alive(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if is_alive(process)]
