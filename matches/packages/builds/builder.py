"""Builds a bot's source into a folder from which a sandbox can start it."""

import functools
import hashlib
import posixpath
import py_compile
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

import spades
from matches.packages.builds.atomic_directory import create_directory_once
from matches.packages.builds.precompiled import use_precompiled
from matches.packages.builds.toolchains import describe_missing_toolchain, find_toolchain_version
from matches.packages.errors import PackageError
from matches.packages.languages import LANGUAGES, Language
from matches.packages.limits import BUILD_LIMITS, BUILD_SECONDS, BUILT_LIMIT
from matches.packages.uploads.code_files import CodeFile, find_code_files
from matches.packages.uploads.directories import list_files, read_folder
from matches.packages.uploads.members import Member, is_ignored, make_folder, write_members
from matches.packages.uploads.recipe import Recipe, detect_recipe
from matches.stopping import make_stop_check
from sandbox import Program, RunResult, Sandbox

_LAUNCH_FILE = "launch.json"
_BOT_FOLDER = "bot"
# Tools such as make expect to write beside the source, so the build works on a copy.
_RUN_IN_COPY = ("sh", "-c", 'cp -R /source/. . && exec "$@"', "sh")
_COMMAND_NOT_FOUND_STATUS = 127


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
    cache: Path | None = None,
) -> BuildResult:
    """Build the unpacked bot in `source`, and write the result to `into`.

    What the language compiles once for all bots is kept in a folder in `cache`.
    Raises `Stopped` soon after `should_stop()` is true, and `SandboxError` if the host fails.
    """
    log = ""
    try:
        recipe = detect_recipe(source)
        language = LANGUAGES[recipe.language]
        environment = language.environment
        launch = Launch(
            recipe.language, _expand_placeholders(recipe.run, recipe, source), environment
        )
        if not recipe.build:
            # Otherwise a missing runtime would look like a bot that does not start.
            if find_toolchain_version(language, sandbox) is None:
                raise PackageError(describe_missing_toolchain(language, sandbox))
            _write_built_bot(source, launch, into)
            return BuildResult(True, log)
        command = _expand_placeholders(recipe.build, recipe, source)
        builder = Program((*_RUN_IN_COPY, *command), {"/source": source}, environment, "/out")
        check_stop = make_stop_check(should_stop)
        if cache and language.precompile:
            builder = use_precompiled(builder, language, sandbox, cache, check_stop)
        make_folder(into)
        with tempfile.TemporaryDirectory(dir=into, prefix=".") as scratch:
            output = Path(scratch) / "out"
            result = sandbox.run(builder, BUILD_LIMITS, seconds, output, check_stop)
            log = f"$ {shlex.join(command)[:2000]}\n{result.log}"
            if not result.ok:
                raise PackageError(_explain_failure(result, recipe, sandbox, seconds))
            _write_built_bot(output, launch, into)
    except PackageError as error:
        return BuildResult(False, f"{log.rstrip()}\n{error}\n".lstrip())
    return BuildResult(True, log)


def read_launch(built: Path) -> Launch:
    return msgspec.json.decode((built / _LAUNCH_FILE).read_bytes(), type=Launch)


def program(built: Path, cache: Path) -> Program:
    """Return the program that starts a built bot. A copy of the engine is kept in `cache`."""
    launch = read_launch(built)
    folders = {"/bot": built / _BOT_FOLDER}
    if any("/engine" in value for value in launch.environment.values()):
        folders["/engine"] = _copy_engine(cache)
    return Program(launch.command, folders, launch.environment, "/bot")


def _write_built_bot(files: Path, launch: Launch, into: Path) -> None:
    """Write the built bot under the same limits as `extract`, so that no worker refuses it."""
    members = [
        member._replace(name=f"{_BOT_FOLDER}/{member.name}") for member in read_folder(files)
    ]
    if not members:
        raise PackageError("The build left no files. It must write the bot to the current folder.")
    encoded = msgspec.json.encode(launch)
    write_members([*members, Member(_LAUNCH_FILE, len(encoded), [encoded])], into, BUILT_LIMIT)
    executable = launch.command[0]
    if executable.startswith("./") and not (into / _BOT_FOLDER / executable).is_file():
        raise PackageError(
            f"The run command starts {executable}, but there is no such file. "
            "Make the build create it, or correct run in bot.toml."
        )


def _explain_failure(result: RunResult, recipe: Recipe, sandbox: Sandbox, seconds: float) -> str:
    language = LANGUAGES[recipe.language]
    if result.timed_out:
        return f"The build was stopped because it took more than {seconds:g} s."
    if result.out_of_memory:
        return f"The build needed more than the {BUILD_LIMITS.memory_mb} MiB of memory allowed."
    if (
        result.status == _COMMAND_NOT_FOUND_STATUS
        and find_toolchain_version(language, sandbox) is None
    ):
        return describe_missing_toolchain(language, sandbox)
    return f"The build failed: it {result.describe()}."


def _expand_placeholders(command: tuple[str, ...], recipe: Recipe, source: Path) -> tuple[str, ...]:
    entry = recipe.entry
    if entry is None:
        return command
    words: list[str] = []
    for word in command:
        if word in ("{sources}", "{siblings}"):
            entry_folder = posixpath.dirname(entry.path)
            words += [
                _as_argument(path)
                for path in _list_sources(entry, LANGUAGES[recipe.language], source)
                if word == "{sources}" or posixpath.dirname(path) == entry_folder
            ]
        elif word == "{class}":
            words.append(entry.find_java_names()[1])
        else:
            words.append(word.replace("{entry}", _as_argument(entry.path)))
    return tuple(words)


def _list_sources(entry: CodeFile, language: Language, source: Path) -> list[str]:
    """List the files to compile. Other programs are left out, except in Java, which allows them."""
    files = [
        file for file in find_code_files(source, list_files(source), language) if not file.is_test
    ]
    included = {name for file in files for name in file.includes}
    return [entry.path] + [
        file.path
        for file in files
        if file.path != entry.path
        and posixpath.basename(file.path) not in included
        and (file.suffix == ".java" or not file.matches(language.main))
    ]


def _as_argument(path: str) -> str:
    """Prefix a path with ./ if a tool could mistake it for an option."""
    return f"./{path}" if path.startswith(("-", "@", "+")) else path


def _copy_engine(cache: Path) -> Path:
    """Copy `spades` to the cache, since bots must not see the packages installed beside it."""

    def copy(draft: Path) -> None:
        for path in write_members(_read_engine_files(), draft, BUILT_LIMIT):
            # Bots cannot write bytecode, and would compile the engine at every start.
            mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
            if path.endswith(".py") and (
                compiled := py_compile.compile(str(draft / path), invalidation_mode=mode)
            ):
                Path(compiled).chmod(0o644)
                make_folder(Path(compiled).parent)

    return create_directory_once(cache / "engines" / _compute_engine_digest(), copy)


@functools.cache
def _read_engine_files() -> tuple[Member, ...]:
    return tuple(
        Member(f"spades/{file.name}", file.size, [b"".join(file.content)])
        for file in read_folder(Path(spades.__file__).parent, is_ignored)
    )


@functools.cache
def _compute_engine_digest() -> str:
    return hashlib.sha256(repr(_read_engine_files()).encode()).hexdigest()[:16]
