"""Describes what, apart from the toolchain, decides whether a build runs inside a sandbox."""

from sandbox import Limits, Program, Sandbox

_PROBE_SECONDS = 60
_SYSTEM_SCRIPT = """
    uname -m
    (. /usr/lib/os-release && echo "$NAME $VERSION_ID") || uname -s
    getconf GNU_LIBC_VERSION
"""
_CPU_FEATURES_SCRIPT = "grep -m 1 -E '^(flags|Features)' /proc/cpuinfo | cksum | cut -d ' ' -f 1"


def describe_system(sandbox: Sandbox) -> str:
    """Return a text such as "x86_64, Debian GNU/Linux 12, glibc 2.36"."""
    return _run_probe(_SYSTEM_SCRIPT, sandbox)


def hash_cpu_features(sandbox: Sandbox) -> str:
    """Return a checksum of the instruction sets that an option such as -march=native may use."""
    return _run_probe(_CPU_FEATURES_SCRIPT, sandbox)


def _run_probe(script: str, sandbox: Sandbox) -> str:
    # Not every system has all of these files and programs. What it does have describes it.
    probe = Program(("sh", "-c", f"exec 2>/dev/null; {script}"))
    return ", ".join(sandbox.run(probe, Limits(), _PROBE_SECONDS).log.splitlines())
