"""Stopping work before it is finished, for example when a worker shuts down."""

from collections.abc import Callable


class Stopped(Exception):
    """The work was stopped because the caller asked for that."""


def make_stop_check(should_stop: Callable[[], bool]) -> Callable[[], None]:
    """Return a function to call regularly. It raises Stopped once `should_stop()` is true."""

    def check_stop() -> None:
        if should_stop():
            raise Stopped

    return check_stop


# Names from release 0.1, kept for programs that use them.
stopper = make_stop_check
