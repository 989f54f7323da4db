"""Giving work up in the middle, as a worker does that is shutting down."""

from collections.abc import Callable


class Stopped(Exception):
    """The work was given up because the caller asked for it."""


def make_stop_check(should_stop: Callable[[], bool]) -> Callable[[], None]:
    """A function to call now and then, which raises Stopped once `should_stop()`."""

    def check_stop() -> None:
        if should_stop():
            raise Stopped

    return check_stop


# Names from release 0.1, kept for programs that use them.
stopper = make_stop_check
