"""Turns a command's errors into a message on stderr and an exit status."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper

from matches.signals import HANGUP_SIGNAL
from spar.output import escape

# What a shell reports for SIGPIPE, a signal that Windows does not have.
BROKEN_PIPE_STATUS = 141


class CommandError(Exception):
    """A check failed, or this machine could not do the work."""

    exit_status = 1


class UsageError(CommandError):
    """The command was called with invalid arguments."""

    exit_status = 2


@contextmanager
def report_errors(prefix: str) -> Iterator[None]:
    """Print each error that a user can fix as a message, and exit. A bug keeps its traceback."""
    # `kill` and a closed terminal must run the same clean-up as Ctrl-C.
    for stop_signal in (signal.SIGTERM, HANGUP_SIGNAL):
        if signal.getsignal(stop_signal) == signal.SIG_DFL:
            signal.signal(stop_signal, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # On Windows, a pipe or a file would get an old code page, which has no minus sign.
            encoding = "utf-8" if sys.platform == "win32" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except Exception as error:
        if _is_broken_pipe(error):
            # Otherwise Python would print an error when it flushes stdout at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(BROKEN_PIPE_STATUS)
        command_error = _to_command_error(error)
        if command_error is None:
            raise
        print(f"{prefix}: {escape(command_error, multiline=True)}", file=sys.stderr)
        sys.exit(command_error.exit_status)


def _is_broken_pipe(error: Exception) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        # This is how Windows reports a write to a closed pipe. An invalid path has a file name.
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _to_command_error(error: Exception) -> CommandError | None:
    if isinstance(error, CommandError):
        return error
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return CommandError(f"{where}{error.strerror or error}.")

    from matches.clock import ClockError
    from matches.packages.errors import BotNotFoundError, PackageError
    from matches.params import ParamError
    from matches.replay import ReplayError
    from matches.resource_limits import LimitsError
    from matches.seating import SeatingError
    from sandbox import SandboxError
    from spades import RulesError

    bad_input = (RulesError, ClockError, LimitsError, SeatingError, BotNotFoundError, ParamError)
    if isinstance(error, bad_input):
        return UsageError(error)
    return (
        CommandError(error)
        if isinstance(error, SandboxError | ReplayError | PackageError)
        else None
    )
