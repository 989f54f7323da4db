"""Describes the Python inside a sandbox. Wheels must suit that one, not the one that runs Spar."""

from weakref import WeakKeyDictionary

import msgspec
from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement

from sandbox import Limits, Program, Sandbox, SandboxError

_PROBE_SECONDS = 60
_PROBE = """
import json, os, platform, sys
try:
    glibc = int(os.confstr("CS_GNU_LIBC_VERSION").split(".")[1])
except (AttributeError, OSError, ValueError):
    glibc = 0
version = "%d.%d.%d" % sys.version_info[:3]
print(json.dumps([version, platform.machine(), glibc, sys.executable]))
"""
# The versions of glibc 2 for which uv has a platform's name.
_MANYLINUX_VERSIONS = (17, 28, *range(31, 41))


class Target(msgspec.Struct, frozen=True):
    """It has a `platform`, in uv's words, or else the `executable` of an unconfined Python."""

    version: str
    platform: str = ""
    executable: str = ""

    @property
    def short_version(self) -> str:
        return self.version.rpartition(".")[0]

    def describe(self) -> str:
        system = f"Linux {self.platform.partition('-')[0]}" if self.platform else "this machine"
        return f"Python {self.short_version} on {system}"

    def needs(self, requirement: Requirement) -> bool:
        """Return whether the requirement's marker, such as `os_name == "nt"`, holds here."""
        values = {"python_version": self.short_version, "python_full_version": self.version}
        if self.platform:
            # A sandbox is always Linux, but Docker's may run on a Mac.
            values |= {"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux"}
            values["platform_machine"] = self.platform.partition("-")[0]
        try:
            return not requirement.marker or requirement.marker.evaluate(values)
        except (UndefinedComparison, UndefinedEnvironmentName, KeyError, ValueError):
            return True


_targets: WeakKeyDictionary[Sandbox, Target] = WeakKeyDictionary()


def find_target(sandbox: Sandbox) -> Target:
    if sandbox not in _targets:
        _targets[sandbox] = _probe(sandbox)
    return _targets[sandbox]


def _probe(sandbox: Sandbox) -> Target:
    result = sandbox.run(Program(["python3", "-I", "-S", "-c", _PROBE]), Limits(), _PROBE_SECONDS)
    if not result.ok:
        raise SandboxError(f"The sandbox's python3 {result.describe()}. {result.log}")
    version, machine, glibc, executable = msgspec.json.decode(result.log.splitlines()[-1])
    if sandbox.name == "none":
        return Target(version, executable=executable)
    if known := [minor for minor in _MANYLINUX_VERSIONS if minor <= glibc]:
        return Target(version, f"{machine}-manylinux_2_{known[-1]}")
    return Target(version, f"{machine}-unknown-linux-musl")
