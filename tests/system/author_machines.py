"""An author's computer, on which the tools are installed with the line from an arena's guide."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.support import ROOT, clean_environment, need, skip_for

# One folder higher, it would read the pyvenv.cfg of .venv as its own.
WINDOWS_PYTHON = ROOT / ".venv/windows/python"
# Real home folders have spaces and letters outside ASCII.
HOME_NAME = "Åse Ødegård"


class Machine:
    """`launcher` starts this machine's programs, and `scripts` is its virtual environment's."""

    def __init__(self, home, scripts, launcher=(), suffix="", **variables):
        self.home, self.venv = home, scripts.parent
        self._scripts, self._launcher, self._suffix = scripts, launcher, suffix
        self.environment = clean_environment(NO_PROXY="127.0.0.1", **variables)
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "PYTHONUTF8", "PYTHONDONTWRITEBYTECODE"):
            if name not in variables:
                self.environment.pop(name, None)
        home.mkdir(exist_ok=True)

    def make_command(self, program, *arguments):
        return [*self._launcher, str(self._scripts / f"{program}{self._suffix}"), *arguments]

    def run(self, program, *arguments, status=0, input=""):
        result = subprocess.run(
            self.make_command(program, *arguments),
            cwd=self.home,
            env=self.environment,
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    def spar(self, *arguments, **options):
        return self.run("spar", *arguments, **options)

    def install_tools(self, arena):
        guide = httpx.get(f"{arena.url}/guides/first-bot/", trust_env=False).text
        [line] = re.findall(r">(pip install .*)\n", guide)
        return self.run("python", "-m", *line.split())

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\r\n" if self._suffix else "\n")


def make_linux_machine(folder):
    home = folder / HOME_NAME
    machine = Machine(home, home / "env/bin", XDG_CACHE_HOME=folder, XDG_CONFIG_HOME=folder)
    subprocess.run([sys.executable, "-m", "venv", machine.venv], check=True)
    return machine


@contextmanager
def open_windows_machine(folder):
    wine = need("wine", "wine")
    if not (WINDOWS_PYTHON / "python.exe").exists():
        skip_for("conda-forge's Python for win-64 (see .ci/run)")
    prefix = folder / "wine"
    environment = os.environ | {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # This turns off the dialogs that offer to download .NET and a browser, and desktop menus.
        # Wine's C library lacks functions that NumPy needs, so Python's own copy is preferred.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b",
    }
    prefix.mkdir()

    def run(*command):
        result = subprocess.run(command, env=environment, input=b"", capture_output=True)
        assert result.returncode == 0, result.stderr

    def run_detached(*command):
        """For a command that leaves Wine's services running, which would keep a pipe open."""
        null = subprocess.DEVNULL
        subprocess.run(command, env=environment, stdin=null, stdout=null, stderr=null, check=True)

    try:
        run_detached("wineserver", "--persistent")
        run_detached(wine, "winecfg", "-v", "win10")
        home = prefix / "drive_c" / HOME_NAME
        variables = {name: value for name, value in environment.items() if name.startswith("WINE")}
        machine = Machine(home, home / "env/Scripts", [wine], ".exe", LC_ALL="C.UTF-8", **variables)
        environment |= machine.environment
        python = WINDOWS_PYTHON / "python.exe"
        run(wine, python, "-m", "venv", "--without-pip", rf"C:\{HOME_NAME}\env")
        # Wine is slow with files, and unpacking pip from outside saves ten seconds.
        [pip] = WINDOWS_PYTHON.glob("Lib/ensurepip/_bundled/pip-*.whl")
        shutil.unpack_archive(pip, machine.venv / "Lib/site-packages", "zip")
        yield machine
    finally:
        subprocess.run(["wineserver", "--kill"], env=environment)
        subprocess.run(["wineserver", "--wait"], env=environment)
        shutil.rmtree(prefix)
