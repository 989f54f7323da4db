"""Builds a bot's source into a folder from which a sandbox can start it."""

import functools
import hashlib
import py_compile
import shlex
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

import spades
from matches.packages.builds.atomic_directory import create_directory_once
from matches.packages.builds.hints import find_hint
from matches.packages.builds.plans import make_plans
from matches.packages.builds.plans.plan import Plan
from matches.packages.builds.precompiled import use_precompiled
from matches.packages.builds.toolchains import describe_missing_toolchain, find_toolchain_version
from matches.packages.dependencies.mounting import mount_packages
from matches.packages.errors import PackageError, quote_name
from matches.packages.languages import LANGUAGES
from matches.packages.layouts.recipe import Recipe, detect_recipe
from matches.packages.limits import BUILD_LIMITS, BUILD_SECONDS, BUILD_TOOL_TIME_FACTOR, BUILT_LIMIT
from matches.packages.uploads.directories import read_folder
from matches.packages.uploads.members import Member, make_folder, write_members
from matches.packages.uploads.selection import is_left_out
from matches.params import Params, get_defaults
from matches.stopping import make_stop_check
from sandbox import Program, RunResult, Sandbox

_LAUNCH_FILE = "launch.json"
_BOT_FOLDER = "bot"
_COMMAND_NOT_FOUND_STATUS = 127


class BuildResult(NamedTuple):
    ok: bool
    log: str


class Launch(msgspec.Struct, frozen=True):
    """How a built bot is started. The site stores it, so a field may be added but never changed."""

    language: str
    command: tuple[str, ...]
    environment: dict[str, str]
    # The entry file, and what the author should know about the build. Release 0.1 has neither.
    entry: str = ""
    notes: tuple[str, ...] = ()
    # The defaults of its parameters.
    params: Params = {}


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
    try:
        recipe = detect_recipe(source)
    except PackageError as error:
        return BuildResult(False, f"{error}\n")
    builder = _Builder(recipe, into, sandbox, seconds, make_stop_check(should_stop), cache)
    return builder.try_plans()


@dataclass
class _Builder:
    recipe: Recipe
    into: Path
    sandbox: Sandbox
    seconds: float
    check_stop: Callable[[], None]
    cache: Path | None
    # The current plan's log and result.
    log: str = ""
    result: RunResult | None = None

    @functools.cached_property
    def version(self) -> str:
        return find_toolchain_version(LANGUAGES[self.recipe.language], self.sandbox) or ""

    def try_plans(self) -> BuildResult:
        """Build by the first plan that works. If none does, report the first failure."""
        failures: list[str] = []
        notes: list[str] = []
        make_folder(self.into)
        for plan in make_plans(self.recipe, lambda: self.version):
            self.log, self.result = "", None
            try:
                with tempfile.TemporaryDirectory(dir=self.into, prefix=".") as scratch:
                    self._follow(plan, Path(scratch), [*notes, *plan.notes])
            except PackageError as error:
                shutil.rmtree(self.into / _BOT_FOLDER, ignore_errors=True)
                (self.into / _LAUNCH_FILE).unlink(missing_ok=True)
                failure = _join_lines(self.log, str(error), *plan.notes, self._make_hint())
                if self._lacks_tool(plan):
                    notes.append(
                        f"{plan.tool} is not installed, so the files were compiled directly. On "
                        f"Debian or Ubuntu, run `sudo apt install {plan.tool}`."
                    )
                    continue
                failures.append(failure)
                if plan.tool:
                    errors = [line for line in failure.splitlines() if "error" in line.lower()]
                    cause = (errors or [str(error)])[0].strip()[:200]
                    notes.append(f"The build with {plan.tool} failed, so it was not used: {cause}")
                elif self.result and (self.result.timed_out or self.result.out_of_memory):
                    break
            else:
                return BuildResult(True, _join_lines(self.log, *notes, *plan.notes))
        missing = [note for note in notes if "is not installed" in note]
        return BuildResult(False, _join_lines(failures[0], *missing))

    def _follow(self, plan: Plan, scratch: Path, notes: list[str]) -> None:
        recipe, language = self.recipe, LANGUAGES[self.recipe.language]
        members = [m for m in recipe.project.read_members() if m.name not in plan.files]
        members += [Member(path, len(data), [data]) for path, data in plan.files.items() if data]
        environment, run = language.environment | dict(plan.environment), plan.run
        if plan.build:
            write_members(members, scratch / "source", BUILT_LIMIT)
            self._run_build(plan, environment, scratch / "source", scratch / "out")
            members, environment = list(read_folder(scratch / "out")), language.environment
            if plan.find_executable:
                run = (f"./{plan.find_executable(scratch / 'out')}",)
                notes.append(f"The program is {quote_name(run[0][2:])}, built with {plan.tool}.")
        elif not self.version:
            # Otherwise a missing runtime would look like a bot that does not start.
            raise PackageError(describe_missing_toolchain(language, self.sandbox))
        entry = recipe.entry.path if recipe.entry else ""
        params = get_defaults(recipe.project.manifest.params or ())
        launch = Launch(recipe.language, run, environment, entry, tuple(notes), params)
        _write_built_bot(members, launch, self.into)

    def _run_build(self, plan: Plan, environment: dict[str, str], source: Path, out: Path) -> None:
        language = LANGUAGES[self.recipe.language]
        # Tools such as make expect to write beside the source, so the build works on a copy.
        builder = Program(
            plan.build,
            {"/source": source},
            environment,
            "/out",
            copies={"/source": "/out"},
            required=[plan.tool] if plan.tool else [],
        )
        if self.cache and language.precompile:
            builder = use_precompiled(builder, language, self.sandbox, self.cache, self.check_stop)
        seconds = self.seconds * (BUILD_TOOL_TIME_FACTOR if plan.tool else 1)
        result = self.sandbox.run(builder, BUILD_LIMITS, seconds, out, self.check_stop)
        self.log, self.result = f"$ {shlex.join(plan.build)[:2000]}\n{result.log}", result
        if result.timed_out:
            raise PackageError(f"The build was stopped because it took more than {seconds:g} s.")
        if result.out_of_memory:
            raise PackageError(
                f"The build needed more than the {BUILD_LIMITS.memory_mb} MiB of memory allowed."
            )
        if result.status == _COMMAND_NOT_FOUND_STATUS and not self.version:
            raise PackageError(describe_missing_toolchain(language, self.sandbox))
        if not result.ok:
            raise PackageError(f"The build failed: it {result.describe()}.")

    def _lacks_tool(self, plan: Plan) -> bool:
        status = self.result.status if self.result else None
        return bool(plan.tool) and status == _COMMAND_NOT_FOUND_STATUS

    def _make_hint(self) -> str:
        hint = find_hint(self.result.log) if self.result else ""
        return hint and hint.format(version=self.version)


def read_launch(built: Path) -> Launch:
    return msgspec.json.decode((built / _LAUNCH_FILE).read_bytes(), type=Launch)


def program(built: Path, cache: Path) -> Program:
    """Return the program that starts a built bot. A copy of the engine is kept in `cache`."""
    launch = read_launch(built)
    folders = {"/bot": built / _BOT_FOLDER}
    if any("/engine" in value for value in launch.environment.values()):
        folders["/engine"] = _copy_engine(cache)
    started = Program(launch.command, folders, launch.environment, "/bot")
    return mount_packages(started, built, cache)


def _write_built_bot(files: list[Member], launch: Launch, into: Path) -> None:
    """Write the built bot under the same limits as `extract`, so that no worker refuses it."""
    members = [member._replace(name=f"{_BOT_FOLDER}/{member.name}") for member in files]
    if not members:
        raise PackageError("The build left no files. It must write the bot to the current folder.")
    encoded = msgspec.json.encode(launch)
    write_members([*members, Member(_LAUNCH_FILE, len(encoded), [encoded])], into, BUILT_LIMIT)
    executable = launch.command[0]
    found = any((into / _BOT_FOLDER / (executable + end)).is_file() for end in ("", ".exe"))
    if executable.startswith("./") and not found:
        raise PackageError(
            f"The run command starts {executable}, but there is no such file. "
            "Make the build create it, or correct run in bot.toml."
        )


def _join_lines(*texts: str) -> str:
    return "".join(f"{text.rstrip()}\n" for text in texts if text)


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
        for file in read_folder(Path(spades.__file__).parent, is_left_out)
    )


@functools.cache
def _compute_engine_digest() -> str:
    return hashlib.sha256(repr(_read_engine_files()).encode()).hexdigest()[:16]
