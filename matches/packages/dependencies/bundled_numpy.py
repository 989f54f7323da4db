"""Gives Spar's own NumPy to the bots that import `spades.batch`, such as house:expert.

That module is part of the engine, so it should work wherever Spar does: also with no package index,
and with packages turned off. Such a bot has no fixed pin, because an offline worker could not get
the old release after an upgrade.
"""

import shutil
import sys
from importlib import metadata
from pathlib import Path

from msgspec.structs import replace
from packaging.requirements import Requirement

from matches.packages.dependencies.lock import Lock
from matches.packages.dependencies.requirements import Requirements
from matches.packages.dependencies.target import Target

# A lock has this in place of an index's id. It is stored with builds, so it must not change.
INDEX_ID = "bundled"
# What `spades.batch` needs.
REQUIREMENT = Requirement("numpy>=2")
_FOLDERS = ("numpy", "numpy.libs")


def make_lock(requirements: Requirements, target: Target) -> Lock | None:
    """Return a lock with Spar's NumPy, if the bot asks only for NumPy and takes newer releases."""
    pin, wanted = find_pin(target), list(filter(target.needs, requirements.wanted))
    if not pin or {each.name for each in wanted} != {"numpy"} or requirements.lock_files:
        return None
    limits = [each for each in [*wanted, *requirements.constraints] if each.name == "numpy"]
    version = pin.partition("==")[2]
    if all(s.operator == ">=" and version in s for each in limits for s in each.specifier):
        return Lock(target, INDEX_ID, (pin,), warnings=tuple(requirements.warnings))
    return None


def adapt_lock(lock: Lock, target: Target) -> Lock:
    """Return a lock of `make_lock` with this machine's NumPy, and any other lock unchanged."""
    if lock.index_id == INDEX_ID and (pin := find_pin(target)):
        return replace(lock, target=target, pins=(pin,))
    return lock


def find_pin(target: Target) -> str | None:
    """Return the pin of Spar's NumPy, if the target's Python can load it."""
    try:
        numpy = metadata.distribution("numpy")
    except metadata.PackageNotFoundError:
        return None
    if target.executable:
        fits = Path(target.executable).parent == Path(sys.executable).parent
    else:
        lines = (numpy.read_text("WHEEL") or "").splitlines()
        fits = not _list_tags(target).isdisjoint(line.removeprefix("Tag: ") for line in lines)
    return f"numpy=={numpy.version}" if fits and numpy.version in REQUIREMENT.specifier else None


def unpack(target: Target, into: Path) -> None:
    """Copy NumPy as if its wheel were unpacked. An unconfined Python already sees it."""
    into.mkdir(parents=True)
    if target.executable:
        return
    installed = Path(str(metadata.distribution("numpy").locate_file("")))
    left_out = shutil.ignore_patterns("__pycache__", "tests")
    for folder in [*(installed / name for name in _FOLDERS), *installed.glob("numpy-*.dist-info")]:
        if folder.exists():
            shutil.copytree(folder, into / folder.name, ignore=left_out)


def _list_tags(target: Target) -> set[str]:
    """Return the tags of the wheels that bring all their libraries, and run on the target."""
    machine, is_manylinux, glibc = target.platform.partition("-manylinux_2_")
    python = "cp" + target.short_version.replace(".", "")
    versions = range(int(glibc) + 1) if is_manylinux else ()
    return {f"{python}-{python}-manylinux_2_{version}_{machine}" for version in versions}
