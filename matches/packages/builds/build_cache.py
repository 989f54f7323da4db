"""Builds kept on the author's own machine, so that an unchanged bot is built once."""

import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from matches.packages.builds.builder import build, create_directory_once, program
from matches.packages.errors import BuildError, PackageError
from matches.packages.languages import LANGUAGES
from matches.packages.uploads.source import BotSource, load
from sandbox import Program, Sandbox

_UNUSED_SECONDS = 7 * 24 * 3600
_SANDBOX_SETTINGS = ("SPAR_SANDBOX", "SPAR_DOCKER")


def get_user_cache_dir() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spar"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise PackageError(
            f"Builds cannot be kept in {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder that you can write to."
        ) from None
    return folder


def prepare(bot: str | Path, sandbox: Sandbox) -> Program:
    """A BOT of the command line, loaded and built. Raises `PackageError` if it cannot be."""
    cache = get_user_cache_dir()
    with tempfile.TemporaryDirectory(prefix="spar-source-") as scratch:
        source = load(bot, Path(scratch) / "source")
        return program(built_once(source, sandbox, cache), cache)


def built_once(source: BotSource, sandbox: Sandbox, cache: Path) -> Path:
    def fill(draft: Path) -> None:
        _clear_unused(cache / "builds")
        result = build(source.folder, draft, sandbox)
        if not result.ok:
            raise BuildError(result.log)

    folder = create_directory_once(cache / "builds" / _key(source, sandbox), fill)
    os.utime(folder)
    return folder


def _key(source: BotSource, sandbox: Sandbox) -> str:
    """Changes with the source, the table, the sandbox, and an upgrade of the compiler."""
    language = LANGUAGES[source.language]
    compilers = [
        Path(found).stat().st_mtime
        for name in language.programs
        for path in (None, os.defpath)
        if source.compiled and (found := shutil.which(name, path=path))
    ]
    settings = sorted(it for it in os.environ.items() if it[0].startswith(_SANDBOX_SETTINGS))
    described = repr((source.digest, language, sandbox.name, settings, compilers))
    return hashlib.sha256(described.encode()).hexdigest()[:32]


def _clear_unused(builds: Path) -> None:
    for folder in builds.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                # Moved first, so that nobody finds half a build under its own name.
                shutil.rmtree(folder.rename(builds / f"old-{folder.name}"))
