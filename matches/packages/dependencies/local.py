"""Installs a bot's packages for the commands that run on the author's machine."""

import os
import sys
from pathlib import Path

from matches.packages.dependencies.cache import PackageCache
from matches.packages.dependencies.installer import Installer
from matches.packages.dependencies.lock import Lock, read_lock, write_lock
from matches.packages.dependencies.requirements import read_requirements
from matches.packages.dependencies.settings import read_index, read_settings
from matches.packages.dependencies.target import find_target
from matches.packages.dependencies.uv import IndexUnavailable
from matches.packages.uploads.source import BotSource
from sandbox import Sandbox


def install_locally(source: BotSource, built: Path, sandbox: Sandbox, cache: Path) -> None:
    """Install the bot's requirements, and record the result in the built bot."""
    requirements = read_requirements(source.folder, source.language, source.entry)
    if not requirements:
        return
    settings, packages = read_settings(os.environ), PackageCache(cache)
    index = read_index(os.environ)
    installer = Installer(sandbox, packages, settings, index, announce=_announce)
    try:
        lock = installer.install_requirements(requirements, source.imports_batch)
    except IndexUnavailable as error:
        # A command cannot wait as an arena does, and an author may well be offline.
        earlier = read_lock(built)
        if earlier and earlier.target == find_target(sandbox) and packages.find_set(earlier):
            return
        warning = (
            "The package index cannot be reached, so the bot runs without its packages. "
            f"Check the network and SPAR_PYTHON_INDEX, and try again. ({error})"
        )
        print(warning, file=sys.stderr)
        lock = Lock(find_target(sandbox), settings.index_id, warnings=(warning,))
    write_lock(lock, built)
    packages.prune()


def _announce(pin: str) -> None:
    print(f"Installing {pin}", file=sys.stderr)
