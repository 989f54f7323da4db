"""What every sandbox offers."""

import atexit
import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Self

from sandbox.common.output_archive import BadOutput, archive_bytes, take_out, too_large
from sandbox.errors import SandboxError
from sandbox.process import EXIT_SECONDS, Process
from sandbox.values import MIB, OUTPUT, SCRATCH, Limits, Program, RunResult

# Both of a program's streams go to the log, which leaves stdout free to carry its output folder
# out as an archive. So the host never opens a path that the program made.
RUN = '"$@" </dev/null >&2; exit'
RUN_AND_PACK = f'"$@" </dev/null >&2 || exit; exec tar -C {OUTPUT} -cf - .'
GLANCE_SECONDS = 0.2


class Sandbox(ABC):
    name: str

    def __init__(self) -> None:
        self._processes: set[Process] = set()
        self._maker = os.getpid()
        atexit.register(self._close_at_exit)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, program: Program, limits: Limits) -> Process:
        return self._tracked(program, limits, [SCRATCH])

    def run(
        self,
        program: Program,
        limits: Limits,
        seconds: float,
        output: Path | None = None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> RunResult:
        """Run a program to its end. On success, the files that it left in /out go to `output`.

        `meanwhile` is called several times a second, and may end the program by raising.
        """
        script, writable = (RUN_AND_PACK, [SCRATCH, OUTPUT]) if output else (RUN, [SCRATCH])
        wrapped = replace(program, command=["/bin/sh", "-c", script, "sh", *program.command])
        room = limits.scratch_mb * MIB
        with (
            self._tracked(wrapped, limits, writable) as process,
            tempfile.TemporaryFile() as archive,
        ):
            deadline = monotonic() + seconds
            while (chunk := process.read(min(deadline, monotonic() + GLANCE_SECONDS))) != b"":
                if monotonic() >= deadline:
                    break
                meanwhile()
                archive.write(chunk or b"")
                if archive.tell() > archive_bytes(room):
                    process.kill()
                    process.add_to_log(too_large(room).encode())
                    return RunResult(1, process.log())
            timed_out = chunk != b""
            ending = process.kill(grace=0 if timed_out else EXIT_SECONDS)
            status = None if timed_out else ending.status
            if output and status == 0 and not ending.out_of_memory:
                try:
                    take_out(archive, output, room, process.add_to_log)
                except BadOutput as problem:
                    process.add_to_log(str(problem).encode(errors="replace"))
                    status = 1
            return RunResult(status, process.log(), timed_out, ending.out_of_memory)

    @abstractmethod
    def guards(self) -> dict[str, str]:
        """Each guard that is in force, and by what means."""

    def close(self) -> None:
        """Kill what still runs, and remove what was made."""
        atexit.unregister(self._close_at_exit)
        for process in list(self._processes):
            with suppress(SandboxError):
                process.kill()

    def _close_at_exit(self) -> None:
        # A forked child leaves its parent's programs alone.
        if os.getpid() == self._maker:
            self.close()

    def _tracked(self, program: Program, limits: Limits, writable: list[str]) -> Process:
        for folder in program.folders.values():
            if not folder.is_dir():
                raise SandboxError(f"The folder {folder} is not there.")
        try:
            process = self._start(program, limits, writable)
        except OSError as error:
            raise SandboxError(f"The sandbox could not start a program: {error}") from error
        self._processes.difference_update([old for old in list(self._processes) if old.ended])
        self._processes.add(process)
        return process

    @abstractmethod
    def _start(self, program: Program, limits: Limits, writable: list[str]) -> Process:
        """Start a program with an empty folder of `scratch_mb` at each writable path."""

    def _prove(self, mend: str) -> None:
        """Fail closed: a sandbox that cannot run the simplest program is not handed out."""
        try:
            self._run_trial()
        except SandboxError as error:
            self.close()
            raise SandboxError(f"{str(error).strip()}\n{mend}") from error

    def _run_trial(self) -> None:
        finished = self.run(Program(["true"]), Limits(), seconds=120)
        if not finished.ok:
            raise SandboxError(f"A trial program {finished.describe()}. {finished.log}")
