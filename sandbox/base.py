"""The base class of every sandbox."""

import atexit
import os
import shlex
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from sandbox.common.environment import OUTPUT_DIR, SCRATCH_DIR
from sandbox.common.output_archive import (
    InvalidOutput,
    describe_size_limit,
    extract_output,
    max_archive_bytes,
)
from sandbox.errors import SandboxError
from sandbox.process import EXIT_GRACE_SECONDS, Process
from sandbox.timing import monotonic
from sandbox.values import MIB, Limits, Program, RunResult

# These scripts send both of a program's streams to the log. That leaves stdout free to carry the
# output directory as a tar archive, so the host never opens a path that the program created.
RUN_SCRIPT = '"$@" </dev/null >&2; exit'
RUN_AND_ARCHIVE_SCRIPT = f'"$@" </dev/null >&2 || exit; exec tar -C {OUTPUT_DIR} -cf - .'
POLL_SECONDS = 0.2


def _make_setup_script(program: Program) -> str:
    """Return the shell commands that carry out a program's `required` and `copies`."""
    checks = [
        f"command -v {shlex.quote(name)} >/dev/null || exit 127; " for name in program.required
    ]
    copies = [
        f'{{ mkdir -p "{target}" && cp -R "{source}/." "{target}"; }} || exit; '
        for source, target in program.copies.items()
    ]
    return "".join(checks + copies)


class Sandbox(ABC):
    """Starts programs under limits, and kills those that still run when it is closed."""

    name: str

    def __init__(self) -> None:
        self._processes: set[Process] = set()
        self._owner_pid = os.getpid()
        atexit.register(self._close_at_exit)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, program: Program, limits: Limits) -> Process:
        """Start a program that the caller will exchange lines with."""
        return self._start_and_track(program, limits, [SCRATCH_DIR])

    def run(
        self,
        program: Program,
        limits: Limits,
        seconds: float,
        output: Path | None = None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> RunResult:
        """Run a program until it ends, or for at most `seconds`.

        If it succeeds, the files that it left in /out are copied to `output`. `meanwhile` is
        called several times a second, and can stop the program by raising an exception.
        """
        writable = [SCRATCH_DIR, OUTPUT_DIR] if output else [SCRATCH_DIR]
        wrapped = self._wrap_for_run(program, archives_output=output is not None)
        max_bytes = limits.scratch_mb * MIB
        with (
            self._start_and_track(wrapped, limits, writable) as process,
            tempfile.TemporaryFile() as archive,
        ):
            deadline = monotonic() + seconds
            while (chunk := process.read(min(deadline, monotonic() + POLL_SECONDS))) != b"":
                if monotonic() >= deadline:
                    break
                meanwhile()
                archive.write(chunk or b"")
                if archive.tell() > max_archive_bytes(max_bytes):
                    process.kill()
                    process.add_to_log(describe_size_limit(max_bytes).encode())
                    return RunResult(1, process.log())
            timed_out = chunk != b""
            ending = process.kill(grace=0 if timed_out else EXIT_GRACE_SECONDS)
            status = None if timed_out else ending.status
            if output and status == 0 and not ending.out_of_memory:
                try:
                    extract_output(archive, output, max_bytes, process.add_to_log)
                except InvalidOutput as error:
                    process.add_to_log(str(error).encode(errors="replace"))
                    status = 1
            return RunResult(status, process.log(), timed_out, ending.out_of_memory)

    @abstractmethod
    def guards(self) -> dict[str, str]:
        """Return each thing that this sandbox restricts, with a description of how it does so."""

    def close(self) -> None:
        """Kill the programs that still run, and remove everything that was created for them."""
        atexit.unregister(self._close_at_exit)
        for process in list(self._processes):
            with suppress(SandboxError):
                process.kill()

    def _close_at_exit(self) -> None:
        # A forked child inherits this handler, but must not kill its parent's programs.
        if os.getpid() == self._owner_pid:
            self.close()

    def _wrap_for_run(self, program: Program, archives_output: bool) -> Program:
        script = _make_setup_script(program)
        script += RUN_AND_ARCHIVE_SCRIPT if archives_output else RUN_SCRIPT
        return replace(program, command=["/bin/sh", "-c", script, "sh", *program.command])

    def _start_and_track(self, program: Program, limits: Limits, writable: list[str]) -> Process:
        for directory in program.folders.values():
            if not directory.is_dir():
                raise SandboxError(f"The directory {directory} does not exist.")
        try:
            process = self._start(program, limits, writable)
        except OSError as error:
            raise SandboxError(f"The sandbox could not start a program: {error}") from error
        self._processes.difference_update([old for old in list(self._processes) if old.ended])
        self._processes.add(process)
        return process

    @abstractmethod
    def _start(self, program: Program, limits: Limits, writable: list[str]) -> Process:
        """Start a program, with an empty directory of `scratch_mb` at each path in `writable`."""

    def _verify_or_close(self, hint: str) -> None:
        """Close the sandbox and raise SandboxError, with `hint`, if it cannot run a program."""
        try:
            self._run_test_program()
        except SandboxError as error:
            self.close()
            raise SandboxError(f"{str(error).strip()}\n{hint}") from error

    def _run_test_program(self) -> None:
        result = self.run(Program(["true"]), Limits(), seconds=120)
        if not result.ok:
            raise SandboxError(f"A test program {result.describe()}. {result.log}")
