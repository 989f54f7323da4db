"""Caches builds on the author's machine, so that an unchanged bot is built once."""

import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from matches.packages.builds.atomic_directory import create_directory_once
from matches.packages.builds.builder import build, program
from matches.packages.dependencies.local import install_locally
from matches.packages.errors import BuildError, PackageError
from matches.packages.languages import LANGUAGES
from matches.packages.limits import MAX_PACKED
from matches.packages.uploads.source import BotSource, load
from sandbox import Program, Sandbox

_KEEP_UNUSED_SECONDS = 7 * 24 * 3600
_SANDBOX_SETTINGS = ("SPAR_SANDBOX", "SPAR_DOCKER")


def get_user_cache_dir() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spar"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise PackageError(
            f"Builds cannot be stored in {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder that you can write to."
        ) from None
    return folder


def prepare(
    bot: str | Path, sandbox: Sandbox, entry: str = "", max_packed: int = MAX_PACKED
) -> Program:
    """Load and build a BOT argument of the command line. Raises `PackageError` on failure."""
    cache = get_user_cache_dir()
    with tempfile.TemporaryDirectory(prefix="spar-source-") as scratch:
        source = load(bot, Path(scratch) / "source", entry, max_packed)
        return program(build_cached(source, sandbox, cache), cache)


def build_cached(source: BotSource, sandbox: Sandbox, cache: Path) -> Path:
    """Return the folder of the built bot, building it only if it is not in the cache."""

    def fill(draft: Path) -> None:
        _remove_unused_builds(cache / "builds")
        result = build(source.folder, draft, sandbox, cache=cache / "builds")
        if not result.ok:
            raise BuildError(result.log)

    folder = create_directory_once(cache / "builds" / _compute_cache_key(source, sandbox), fill)
    os.utime(folder)
    install_locally(source, folder, sandbox, cache)
    return folder


def _compute_cache_key(source: BotSource, sandbox: Sandbox) -> str:
    """Hash all that a build depends on: the source, language, sandbox, compiler and Spar."""
    language = LANGUAGES[source.language]
    compiler_mtimes = [
        Path(found).stat().st_mtime
        for name in language.programs + language.tools
        for path in (None, os.defpath)
        if source.compiled and (found := shutil.which(name, path=path))
    ]
    settings = sorted(item for item in os.environ.items() if item[0].startswith(_SANDBOX_SETTINGS))
    # Another release of Spar may build or start the same source in another way.
    own_mtime = max(file.stat().st_mtime for file in Path(__file__).parent.rglob("*.py"))
    inputs = repr((source.digest, language, sandbox.name, settings, compiler_mtimes, own_mtime))
    return hashlib.sha256(inputs.encode()).hexdigest()[:32]


def _remove_unused_builds(builds: Path) -> None:
    for folder in builds.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _KEEP_UNUSED_SECONDS:
                # Rename it first, so that no other process finds a half-deleted build.
                shutil.rmtree(folder.rename(builds / f"old-{folder.name}"))
