"""Builds a source into a folder that any worker with its language can run."""

import hashlib
import posixpath
import py_compile
import shlex
import tempfile
from collections.abc import Callable
from functools import cache as once
from pathlib import Path
from typing import NamedTuple

import msgspec

import spades
from matches.packages.builds.toolchains import find_toolchain_version, missing_toolchain
from matches.packages.errors import PackageError
from matches.packages.languages import LANGUAGES, Language
from matches.packages.limits import BUILT
from matches.packages.uploads.code_files import CodeFile, code_files
from matches.packages.uploads.directories import file_paths, folder_members
from matches.packages.uploads.members import Member, is_clutter, make_folder, write_members
from matches.packages.uploads.recipe import Recipe, detect_recipe
from matches.stopping import make_stop_check
from sandbox import Limits, Program, RunResult, Sandbox

BUILD_SECONDS = 120
BUILD_LIMITS = Limits(memory_mb=2048, threads=256, scratch_mb=512)

_LAUNCH = "launch.json"
_FILES = "bot"
# Tools such as make expect to write beside the source, so the build works on a copy.
_IN_A_COPY = ("sh", "-c", 'cp -R /source/. . && exec "$@"', "sh")
_NOT_FOUND = 127


class BuildResult(NamedTuple):
    ok: bool
    log: str


class Launch(msgspec.Struct, frozen=True):
    """How a built bot is started. The site stores it, so a field may be added but never changed."""

    language: str
    command: tuple[str, ...]
    environment: dict[str, str]


def build(
    source: Path,
    into: Path,
    sandbox: Sandbox,
    seconds: float = BUILD_SECONDS,
    should_stop: Callable[[], bool] = lambda: False,
) -> BuildResult:
    """Build what `unpack` left in `source`.

    Raises Stopped soon after `should_stop()`, and SandboxError when the host fails.
    """
    log = ""
    try:
        recipe = detect_recipe(source)
        language = LANGUAGES[recipe.language]
        environment = language.environment
        launch = Launch(recipe.language, _filled(recipe.run, recipe, source), environment)
        if not recipe.build:
            # Otherwise a missing runtime would look like a bot that does not start.
            if find_toolchain_version(language, sandbox) is None:
                raise PackageError(missing_toolchain(language, sandbox))
            _keep(source, launch, into)
            return BuildResult(True, log)
        command = _filled(recipe.build, recipe, source)
        builder = Program((*_IN_A_COPY, *command), {"/source": source}, environment, "/out")
        make_folder(into)
        with tempfile.TemporaryDirectory(dir=into, prefix=".") as scratch:
            output = Path(scratch) / "out"
            finished = sandbox.run(
                builder, BUILD_LIMITS, seconds, output, make_stop_check(should_stop)
            )
            log = f"$ {shlex.join(command)[:2000]}\n{finished.log}"
            if not finished.ok:
                raise PackageError(_why_not(finished, recipe, sandbox, seconds))
            _keep(output, launch, into)
    except PackageError as error:
        return BuildResult(False, f"{log.rstrip()}\n{error}\n".lstrip())
    return BuildResult(True, log)


def launch_of(built: Path) -> Launch:
    return msgspec.json.decode((built / _LAUNCH).read_bytes(), type=Launch)


def program(built: Path, cache: Path) -> Program:
    """A built bot, ready for a sandbox. `cache` is a folder in which the engine is kept for it."""
    launch = launch_of(built)
    folders = {"/bot": built / _FILES}
    if any("/engine" in value for value in launch.environment.values()):
        folders["/engine"] = _engine(cache)
    return Program(launch.command, folders, launch.environment, "/bot")


def create_directory_once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Make a folder appear whole or not at all, however many processes want it at once."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="draft-") as scratch:
            draft = Path(scratch) / "draft"
            fill(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():
                    raise
    return folder


def _keep(files: Path, launch: Launch, into: Path) -> None:
    """Written as `extract` will write it, so what is kept here is not refused on another worker."""
    members = [it._replace(name=f"{_FILES}/{it.name}") for it in folder_members(files)]
    if not members:
        raise PackageError("The build left no files. It must leave the bot in its own folder.")
    encoded = msgspec.json.encode(launch)
    write_members([*members, Member(_LAUNCH, len(encoded), [encoded])], into, BUILT)
    started = launch.command[0]
    if started.startswith("./") and not (into / _FILES / started).is_file():
        raise PackageError(f"The bot is to be started as {started}, but there is no such file.")


def _why_not(finished: RunResult, recipe: Recipe, sandbox: Sandbox, seconds: float) -> str:
    language = LANGUAGES[recipe.language]
    if finished.timed_out:
        return f"The build was stopped at its limit of {seconds:g} s."
    if finished.out_of_memory:
        return f"The build went over its limit of {BUILD_LIMITS.memory_mb} MiB of memory."
    if finished.status == _NOT_FOUND and find_toolchain_version(language, sandbox) is None:
        return missing_toolchain(language, sandbox)
    return f"The build failed: it {finished.describe()}."


def _filled(command: tuple[str, ...], recipe: Recipe, source: Path) -> tuple[str, ...]:
    entry = recipe.entry
    if entry is None:
        return command
    words: list[str] = []
    for word in command:
        if word in ("{sources}", "{siblings}"):
            beside = posixpath.dirname(entry.path)
            words += [
                _argument(path)
                for path in _sources(entry, LANGUAGES[recipe.language], source)
                if word == "{sources}" or posixpath.dirname(path) == beside
            ]
        elif word == "{class}":
            words.append(entry.java_names()[1])
        else:
            words.append(word.replace("{entry}", _argument(entry.path)))
    return tuple(words)


def _sources(entry: CodeFile, language: Language, source: Path) -> list[str]:
    """What is compiled with the entry file. Only Java allows a second main function."""
    files = [file for file in code_files(source, file_paths(source), language) if not file.is_test]
    included = {name for file in files for name in file.includes}
    return [entry.path] + [
        file.path
        for file in files
        if file.path != entry.path
        and posixpath.basename(file.path) not in included
        and (file.suffix == ".java" or not file.matches(language.main))
    ]


def _argument(path: str) -> str:
    """A path that no tool takes for an option."""
    return f"./{path}" if path.startswith(("-", "@", "+")) else path


def _engine(cache: Path) -> Path:
    """A copy of `spades`, since ours may lie among packages that no bot should see."""

    def copy(draft: Path) -> None:
        for path in write_members(_engine_files(), draft, BUILT):
            # Bots cannot write bytecode, and would compile the engine at every start.
            mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
            if path.endswith(".py") and (
                compiled := py_compile.compile(str(draft / path), invalidation_mode=mode)
            ):
                Path(compiled).chmod(0o644)
                make_folder(Path(compiled).parent)

    return create_directory_once(cache / "engines" / _engine_digest(), copy)


@once
def _engine_files() -> tuple[Member, ...]:
    return tuple(
        Member(f"spades/{file.name}", file.size, [b"".join(file.content)])
        for file in folder_members(Path(spades.__file__).parent, is_clutter)
    )


@once
def _engine_digest() -> str:
    return hashlib.sha256(repr(_engine_files()).encode()).hexdigest()[:16]
