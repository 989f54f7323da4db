"""Skips for tests that run programs in a sandbox, which sees less than our PATH does."""

import ctypes
import subprocess
from functools import cache

import pytest

from matches.packages.builds.toolchains import find_toolchain_version
from matches.packages.languages import LANGUAGES
from sandbox import Limits, Program, open_sandbox
from tests.support import need_all, skip_for

# The options that an old bubblewrap, or a host that forbids user namespaces, refuses.
BUBBLEWRAP_PROBE = ["bwrap", "--unshare-all", "--unshare-user", "--disable-userns"]
BUBBLEWRAP_PROBE += ["--ro-bind", "/", "/", "--proc", "/proc", "true"]


def need_bubblewrap():
    """Skip unless the bubblewrap sandbox can run a Python bot.

    The host is tried without Spar's code, so that a bug in the sandbox is a failure and no skip.
    """
    need_all({"bwrap": "bubblewrap", "prlimit": "util-linux", "setpriv": "util-linux"})
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        skip_for("libseccomp2")
    if error := _bubblewrap_error():
        pytest.skip(f"needs the package bubblewrap, 0.8 or later, with user namespaces ({error})")
    if not _has_language("python", "bubblewrap"):
        skip_for("python3")


def need_language(key, sandbox="bubblewrap"):
    """Skip unless a worker with this sandbox would offer the language."""
    if sandbox == "bubblewrap":
        need_bubblewrap()
    if not _has_language(key, sandbox):
        skip_for(*LANGUAGES[key].install.removeprefix("apt install ").split())


def need_in_sandbox(program, package):
    """Skip unless the bubblewrap sandbox sees a program that is not in the language table."""
    need_bubblewrap()
    with open_sandbox("bubblewrap") as sandbox:
        lookup = Program(["sh", "-c", 'command -v "$0"', program])
        if not sandbox.run(lookup, Limits(), seconds=60).ok:
            skip_for(package)


@cache
def _bubblewrap_error():
    probe = subprocess.run(BUBBLEWRAP_PROBE, capture_output=True, text=True)
    return probe.returncode and (probe.stderr.strip() or f"status {probe.returncode}")


@cache
def _has_language(key, sandbox_name):
    with open_sandbox(sandbox_name) as sandbox:
        return find_toolchain_version(LANGUAGES[key], sandbox) is not None
