"""Compiles a language's standard library once, so that each bot's build need not.

The shared files are made by a command from the language table, in a sandbox that holds no bot. A
build sees them read-only and works on its own copy, so it cannot change what another build gets.
"""

import hashlib
import logging
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from matches.packages.builds.atomic_directory import create_directory_once
from matches.packages.builds.toolchains import find_toolchain_version
from matches.packages.errors import BuildError
from matches.packages.languages import Language
from matches.packages.limits import BUILD_LIMITS, BUILD_SECONDS
from sandbox import Program, Sandbox

log = logging.getLogger(__name__)


def use_precompiled(
    builder: Program,
    language: Language,
    sandbox: Sandbox,
    cache: Path,
    check_stop: Callable[[], None],
) -> Program:
    """Return `builder` with a copy of the language's precompiled files in its XDG_CACHE_HOME."""

    def precompile(draft: Path) -> None:
        environment = language.environment | {"XDG_CACHE_HOME": "/out"}
        program = Program(language.precompile, {}, environment, "/tmp")
        result = sandbox.run(program, BUILD_LIMITS, BUILD_SECONDS, draft, check_stop)
        if not result.ok:
            raise BuildError(f"It {result.describe()}. {result.log}")

    version = find_toolchain_version(language, sandbox)
    if version is None:
        return builder
    key = hashlib.sha256(repr((language, version, sandbox.name)).encode()).hexdigest()[:16]
    try:
        folder = create_directory_once(cache / f"precompiled-{key}", precompile)
    except BuildError as error:
        # The bot's build is only slower without these files, so it must not fail for this.
        log.warning("The precompile command for %s failed. %s", language.name, error.log)
        return builder
    # Caches take the modification time as the time of last use.
    os.utime(folder)
    return replace(
        builder,
        copies={**builder.copies, "/precompiled": "/tmp/cache"},
        folders={**builder.folders, "/precompiled": folder},
        environment={**builder.environment, "XDG_CACHE_HOME": "/tmp/cache"},
    )
