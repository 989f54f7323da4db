"""Which bots and sandboxes get Spar's own NumPy. The site's tests of the expert play with it."""

import platform
import sys

import numpy as np
import pytest

from matches.packages.dependencies import bundled_numpy
from matches.packages.dependencies.lock import Lock
from matches.packages.dependencies.requirements import read_requirements
from matches.packages.dependencies.target import Target

PYTHON, MACHINE, PIN = platform.python_version(), platform.machine(), f"numpy=={np.__version__}"
OURS = Target(PYTHON, executable=sys.executable)


@pytest.mark.parametrize(
    ("target", "pin"),
    [
        (OURS, PIN),
        (Target(PYTHON, f"{MACHINE}-manylinux_2_36"), PIN),
        (Target(PYTHON, executable="/elsewhere/python3"), None),
        (Target("3.10.12", f"{MACHINE}-manylinux_2_36"), None),
        (Target(PYTHON, f"{MACHINE}-manylinux_2_17"), None),
        (Target(PYTHON, f"{MACHINE}-unknown-linux-musl"), None),
        (Target(PYTHON, "s390x-manylinux_2_36"), None),
    ],
)
def test_only_a_python_that_can_load_it_gets_it(target, pin):
    assert bundled_numpy.find_pin(target) == pin


@pytest.mark.parametrize(
    ("text", "is_bundled"),
    [
        ("numpy>=2", True),
        ("NumPy\npywin32; os_name == 'other'", True),
        ("numpy>=99", False),
        (PIN, False),
        ("numpy>=2,<99", False),
        ("numpy\nscipy", False),
    ],
)
def test_a_bot_that_asks_for_anything_else_uses_the_index(tmp_path, text, is_bundled):
    (tmp_path / "requirements.txt").write_text(text)
    lock = bundled_numpy.make_lock(read_requirements(tmp_path, "python"), OURS)
    assert (lock and lock.pins) == ((PIN,) if is_bundled else None)


def test_only_the_bundled_numpy_follows_an_upgrade():
    stored = Lock(OURS, bundled_numpy.INDEX_ID, ("numpy==2.0.0",))
    assert bundled_numpy.adapt_lock(stored, OURS).pins == (PIN,)
    pinned = Lock(OURS, "0123456789ab", ("numpy==2.0.0",))
    assert bundled_numpy.adapt_lock(pinned, OURS) == pinned
