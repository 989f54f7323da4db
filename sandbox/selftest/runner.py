"""Runs each probe in a sandbox, and reports whether the sandbox blocked it."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sandbox.base import Sandbox
from sandbox.selftest import probes
from sandbox.selftest.probe_targets import PROBE_BY_GUARD, create_probe_targets
from sandbox.values import Limits, Program

# These are small, so that the probes can exceed them quickly and harmlessly.
PROBE_LIMITS = Limits(memory_mb=96, threads=16, scratch_mb=8)


class ProbeResult(NamedTuple):
    """Whether a guard blocked its probe (`held`). The fields are keys in `spar doctor --json`."""

    name: str
    held: bool
    detail: str


def run_self_test(sandbox: Sandbox) -> list[ProbeResult]:
    """Test every guard, which takes a few seconds. A guard that cannot be tested fails."""
    if not sandbox.guards() or sys.platform != "linux":
        reason = "It can be tested only on Linux." if sandbox.guards() else "There is no sandbox."
        return [ProbeResult(guard, False, reason) for guard in PROBE_BY_GUARD]
    with create_probe_targets(PROBE_LIMITS) as arguments, create_probe_directory() as directory:
        return [_test_guard(sandbox, guard, arguments[guard], directory) for guard in arguments]


@contextmanager
def create_probe_directory() -> Iterator[Path]:
    """Yield a temporary directory that contains only probes.py."""
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(probes.__file__, directory)
        yield Path(directory)


def _test_guard(sandbox: Sandbox, guard: str, arguments: list[str], directory: Path) -> ProbeResult:
    program = Program(["python3", "/bot/probes.py", *arguments], {"/bot": directory})
    result = sandbox.run(program, PROBE_LIMITS, seconds=120)
    last_line = result.log.strip().rpartition("\n")[2]
    if probes.NOT_BLOCKED in result.log:
        return ProbeResult(guard, False, "The sandbox did not block the test program.")
    if result.out_of_memory and "{memory}" in PROBE_BY_GUARD[guard]:
        return ProbeResult(guard, True, "The sandbox stopped the test program.")
    if last_line.startswith(probes.BLOCKED):
        return ProbeResult(guard, True, last_line.removeprefix(probes.BLOCKED).strip())
    detail = f"It could not be tested, because the test program {result.describe()}. {last_line}"
    return ProbeResult(guard, False, detail)
