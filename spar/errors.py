"""Turns a command's errors into a message on stderr and an exit status."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper

from spar.output import escape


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
    for stop_signal in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop_signal) == signal.SIG_DFL:
            signal.signal(stop_signal, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        # Otherwise Python would print an error when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except Exception as error:
        command_error = _to_command_error(error)
        if command_error is None:
            raise
        print(f"{prefix}: {escape(command_error, multiline=True)}", file=sys.stderr)
        sys.exit(command_error.exit_status)


def _to_command_error(error: Exception) -> CommandError | None:
    if isinstance(error, CommandError):
        return error
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return CommandError(f"{where}{error.strerror or error}.")

    from matches.clock import ClockError
    from matches.packages.errors import BotNotFoundError, PackageError
    from matches.replay import ReplayError
    from matches.resource_limits import LimitsError
    from matches.seating import SeatingError
    from sandbox import SandboxError
    from spades import RulesError

    if isinstance(error, RulesError | ClockError | LimitsError | SeatingError | BotNotFoundError):
        return UsageError(error)
    return (
        CommandError(error)
        if isinstance(error, SandboxError | ReplayError | PackageError)
        else None
    )
