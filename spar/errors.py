"""How a command fails: one plain message on stderr, and the right status."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper

from spar.output import plain


class Failure(Exception):
    """A check failed, or this machine could not do the work."""

    status = 1


class WrongCall(Failure):
    """The command was called with something that makes no sense."""

    status = 2


@contextmanager
def reported(command: str) -> Iterator[None]:
    """Turn every error that a user can mend into a message. A bug keeps its traceback."""
    # So that `kill` and a closed terminal clean up as Ctrl-C does.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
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
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except Exception as error:
        failure = _as_failure(error)
        if failure is None:
            raise
        print(f"spar {command}: {plain(failure, lines=True)}", file=sys.stderr)
        sys.exit(failure.status)


def _as_failure(error: Exception) -> Failure | None:
    if isinstance(error, Failure):
        return error
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return Failure(f"{where}{error.strerror or error}.")

    from matches.clock import ClockError
    from matches.packages.errors import NoSuchBot, PackageError
    from matches.replay import ReplayError
    from matches.seating import SeatingError
    from sandbox import SandboxError
    from spades import RulesError

    if isinstance(error, RulesError | ClockError | SeatingError | NoSuchBot):
        return WrongCall(error)
    return Failure(error) if isinstance(error, SandboxError | ReplayError | PackageError) else None
