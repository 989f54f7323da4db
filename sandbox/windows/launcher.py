"""Does on Windows what the shell scripts of `Sandbox.run` do elsewhere.

It runs as a script, with a `Plan` in JSON as its argument, and imports only the standard library.
"""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

NOT_FOUND_STATUS = 127
CANNOT_START_STATUS = 126
SHELLS = ("sh", "bash")


class Plan(NamedTuple):
    """What to do. All its paths are the host's."""

    # Each command runs only if those before it succeeded.
    commands: list[list[str]]
    required: list[str]
    copies: dict[str, str]
    # Whether the commands read this process's stdin and write to its stdout, as a bot does.
    is_interactive: bool
    # The directory to write to stdout as a tar archive at the end, if any.
    output: str | None


def find_program(name: str, cwd: Path) -> str | None:
    """Return the file that stands for a program's Linux name."""
    if name in ("python3", "python"):
        # Windows' own python3.exe only opens the Microsoft Store.
        return sys.executable
    if "/" in name:
        files = (cwd / f"{name}{suffix}" for suffix in ("", ".exe"))
        return next((str(file) for file in files if file.is_file()), None)
    if name in SHELLS and (git := shutil.which("git")):
        # Git does not put its shells on the PATH, and the bash.exe there starts WSL.
        shell = Path(git).parent.parent / "bin" / f"{name}.exe"
        if shell.is_file():
            return str(shell)
    # Node.js has a shell script called npm beside npm.cmd, so the extension must be given.
    names = [f"{name}.exe", f"{name}.cmd", f"{name}.bat", f"mingw32-{name}.exe"]
    return next(filter(None, map(shutil.which, names)), None)


def _run_command(command: list[str], is_interactive: bool) -> int:
    name, *arguments = command
    program = find_program(name, Path.cwd())
    if program is None:
        hint = " Git for Windows includes it." if name in SHELLS else ""
        print(f"{name} was not found.{hint}", file=sys.stderr)
        return NOT_FOUND_STATUS
    stdin, stdout = (sys.stdin, sys.stdout) if is_interactive else (subprocess.DEVNULL, sys.stderr)
    try:
        return subprocess.call([program, *arguments], stdin=stdin, stdout=stdout, stderr=sys.stderr)
    except OSError as error:
        print(f"Windows cannot start {name}: {error.strerror}.", file=sys.stderr)
        return CANNOT_START_STATUS


def _run_plan(plan: Plan) -> int:
    if not all(find_program(name, Path.cwd()) for name in plan.required):
        return NOT_FOUND_STATUS
    for source, target in plan.copies.items():
        shutil.copytree(source, target, dirs_exist_ok=True)
    for command in plan.commands:
        if status := _run_command(command, plan.is_interactive):
            return status
    if plan.output:
        with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as archive:
            archive.add(plan.output, ".")
    return 0


if __name__ == "__main__":
    # The status of a crash is above 2**31, and `sys.exit` takes a signed 32-bit number.
    sys.exit((_run_plan(Plan(*json.loads(sys.argv[1]))) + 2**31) % 2**32 - 2**31)
