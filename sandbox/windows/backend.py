"""Runs your own bots on Windows, with no protection."""

import ctypes
import json
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from sandbox.base import Sandbox
from sandbox.common.environment import OUTPUT_DIR, SCRATCH_DIR
from sandbox.common.host_paths import make_path_rewriter
from sandbox.process import Process
from sandbox.values import Limits, Program
from sandbox.windows import launcher
from sandbox.windows.commands import split_script, translate_command, translate_variable

assert sys.platform == "win32"

from sandbox.windows.process import WindowsProcess  # noqa: E402

# Compilers need many of Windows' variables, so a program gets all but these.
_HIDDEN_VARIABLE_PREFIXES = ("SPAR_", "PYTHON")
_EXECUTABLE_MAGIC = b"MZ"


class WindowsSandbox(Sandbox):
    """Has no mounts, so it rewrites paths such as /bot in a program's command and environment."""

    name = "none"

    def __init__(self) -> None:
        super().__init__()
        # Otherwise each of the referee's short waits would last 16 ms.
        ctypes.WinDLL("winmm").timeBeginPeriod(1)

    def guards(self) -> dict[str, str]:
        return {}

    def _wrap_for_run(self, program: Program, archives_output: bool) -> Program:
        return _BatchProgram(**vars(program))

    def _start(self, program: Program, limits: Limits, writable: list[str]) -> Process:
        with ExitStack() as cleanup:
            root = Path(tempfile.mkdtemp(prefix="spar-"))
            cleanup.callback(shutil.rmtree, root, ignore_errors=True)
            paths = {inside: root / str(number) for number, inside in enumerate(writable)}
            for directory in paths.values():
                directory.mkdir()
            paths |= {inside: directory.absolute() for inside, directory in program.folders.items()}
            rewrite = make_path_rewriter(paths)
            environment = _make_environment(paths[SCRATCH_DIR]) | {
                name: translate_variable(name, value, rewrite)
                for name, value in program.environment.items()
            }
            plan = launcher.Plan(
                [translate_command(command, rewrite) for command in split_script(program.command)],
                list(program.required),
                {rewrite(source): rewrite(target) for source, target in program.copies.items()},
                is_interactive=not isinstance(program, _BatchProgram),
                output=rewrite(OUTPUT_DIR) if OUTPUT_DIR in writable else None,
            )
            cwd = rewrite(program.start_folder)
            return WindowsProcess(_make_command(plan, Path(cwd)), environment, cwd, cleanup)


class _BatchProgram(Program):
    """A program of `Sandbox.run`. It has no input, and all that it prints goes to its log."""


def _make_environment(scratch: Path) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_HIDDEN_VARIABLE_PREFIXES)
    }
    return inherited | dict.fromkeys(("TEMP", "TMP", "TMPDIR"), str(scratch))


def _make_command(plan: launcher.Plan, cwd: Path) -> list[str]:
    """Start a bot directly if possible. The launcher makes a failure to start the bot's own."""
    if plan.is_interactive and len(plan.commands) == 1:
        name, *arguments = plan.commands[0]
        program = launcher.find_program(name, cwd)
        if program and ("/" not in name or _is_executable(Path(program))):
            return [program, *arguments]
    return [sys.executable, "-I", "-X", "utf8", launcher.__file__, json.dumps(plan)]


def _is_executable(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_EXECUTABLE_MAGIC)) == _EXECUTABLE_MAGIC
