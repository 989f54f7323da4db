"""Runs uv, which chooses versions and unpacks wheels. It never builds or imports a package."""

import errno
import os
import re
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from matches.packages.builds.atomic_directory import create_directory_once
from matches.packages.dependencies.target import Target

UV_REQUIREMENT = "uv>=0.14,<1"
_POLL_SECONDS = 0.5
_MAX_HTTP_SECONDS = 30
# uv's exit status does not tell a failed request from a package that cannot be installed.
_NETWORK_ERROR = re.compile(
    r"Failed to fetch|error sending request|HTTP status|timed out|network timeout|Request failed"
    r"|error (decoding response|reading a) body|request or response body error"
    r"|could not be queried|returned a 403"
)
_DISK_FULL = re.compile(r"No space left on device|Disk quota exceeded|not enough space on the disk")


class IndexUnavailable(Exception):
    """The package index does not answer. No bot is to blame, and a later try may succeed."""


class OutOfTime(Exception):
    """Choosing and downloading the packages took longer than the operator allows."""


class UvError(Exception):
    """uv refused what it was asked for. The message is its output."""


@dataclass
class Uv:
    """`index` is a URL or a directory of wheels, and `scratch` is an empty directory.

    `seconds` is the time that is left for all further calls.
    """

    program: str
    target: Target
    index: str | Path
    scratch: Path
    seconds: float
    connections: int
    check_stop: Callable[[], None]

    def resolve(
        self, requirements: Sequence[str], constraints: Sequence[str], preferences: Sequence[str]
    ) -> tuple[str, ...]:
        """Return the pins of the requirements and of all that they depend on."""
        # uv keeps the versions that are already in its output file, where they fit.
        output = self._write("pins.txt", preferences)
        self._run(
            *("compile", self._write("wanted.txt", requirements), "--output-file", output),
            *("--constraints", self._write("constraints.txt", constraints)),
            *("--no-header", "--no-annotate"),
        )
        return tuple((self.scratch / output).read_text("utf-8").split())

    def get_download_sizes(self, pins: Sequence[str]) -> dict[str, int]:
        """Return the size of each pin's wheel, or 0 if the index does not state it."""
        output = self.scratch / "pylock.toml"
        output.unlink(missing_ok=True)
        self._run("compile", self._write("wanted.txt", pins), "--no-deps", "-o", output.name)
        return {
            f"{package['name']}=={package['version']}": min(
                (wheel.get("size", 0) for wheel in package.get("wheels", [])), default=0
            )
            for package in tomllib.loads(output.read_text("utf-8")).get("packages", [])
        }

    def install(self, pin: str, into: Path, check_size: Callable[[Path], None]) -> None:
        """Unpack one wheel. `check_size` sees the download grow, and may raise to stop it."""
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as download:
            self._run(
                *("install", "--target", str(into.absolute()), "--link-mode", "hardlink"),
                *("--no-deps", "--", pin),
                cache=download,
                meanwhile=lambda: check_size(Path(download)),
            )
        (into / ".lock").unlink(missing_ok=True)
        check_size(into)

    def _write(self, name: str, lines: Sequence[str]) -> str:
        (self.scratch / name).write_text("\n".join([*lines, ""]), "utf-8")
        return name

    def _run(
        self,
        action: str,
        *arguments: str,
        cache: str = "cache",
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        command = [
            self.program,
            "pip",
            action,
            "--cache-dir",
            cache,
            *self._make_options(),
            *arguments,
        ]
        log, started = self.scratch / "log", time.monotonic()
        with (
            log.open("wb") as errors,
            subprocess.Popen(
                command,
                cwd=self.scratch,
                env=self._make_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            ) as process,
        ):
            try:
                while _is_running(process):
                    self.check_stop()
                    meanwhile()
                    if time.monotonic() - started > self.seconds:
                        raise OutOfTime
            finally:
                process.kill()
        self.seconds -= time.monotonic() - started
        if process.returncode:
            output = " ".join(log.read_text("utf-8", "replace").split())
            raise _classify(process.returncode, re.sub(r"://[^/ ]*@", "://", output))
        if self.seconds < 0:
            raise OutOfTime

    def _make_options(self) -> list[str]:
        options = ["--no-config", "--no-python-downloads", "--only-binary", ":all:", "--quiet"]
        options += ["--color", "never", "--system-certs"]
        options += ["--python", self.target.executable or sys.executable]
        if self.target.platform:
            options += ["--python-version", self.target.version]
            options += ["--python-platform", self.target.platform]
        if isinstance(self.index, Path):
            if not self.index.is_dir():
                raise IndexUnavailable(f"There is no directory {self.index}.")
            options += ["--no-index", "--find-links", str(self.index)]
        return options

    def _make_environment(self) -> dict[str, str]:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("UV_")}
        # An index that hangs must show as an outage before the time is up.
        timeout = max(1, int(min(_MAX_HTTP_SECONDS, self.seconds / 5)))
        environment |= {"UV_HTTP_TIMEOUT": str(timeout), "UV_HTTP_RETRIES": "1"}
        environment["UV_CONCURRENT_DOWNLOADS"] = str(self.connections)
        if isinstance(self.index, str):
            # The URL may have a password, and every user can read a command line.
            environment["UV_DEFAULT_INDEX"] = self.index
            if urlsplit(self.index).hostname in ("127.0.0.1", "localhost", "::1"):
                environment |= {"NO_PROXY": "*", "no_proxy": "*"}
        return environment


def _is_running(process: "subprocess.Popen[bytes]") -> bool:
    try:
        process.wait(_POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return True
    return False


def _classify(status: int, output: str) -> Exception:
    if _DISK_FULL.search(output):
        return OSError(errno.ENOSPC, "No space left on device")
    if _NETWORK_ERROR.search(output):
        return IndexUnavailable(output[:500])
    if status < 0:
        return OSError(f"uv was ended by signal {-status}.")
    return UvError(output)


def find_uv(cache: Path, index: str | Path) -> str:
    """Return the path of uv. The authors' light install lacks it until a bot needs a package."""
    try:
        from uv import find_uv_bin
    except ImportError:
        folder = create_directory_once(cache / "uv", lambda draft: _download_uv(draft, index))
        return str(folder.absolute() / "bin" / ("uv.exe" if sys.platform == "win32" else "uv"))
    return find_uv_bin()


def _download_uv(into: Path, index: str | Path) -> None:
    command = [sys.executable, "-m", "pip", "install", "--only-binary=:all:", "--retries=1"]
    command += ["--target", str(into), UV_REQUIREMENT]
    source = {"PIP_INDEX_URL": index} if isinstance(index, str) else {}
    if isinstance(index, Path):
        command += ["--no-index", "--find-links", str(index)]
    if subprocess.run(command, env=os.environ | source, capture_output=True).returncode:
        raise IndexUnavailable("The installer uv could not be downloaded. Run `pip install uv`.")
