"""The terminal's signals, on every operating system."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    # It is sent for Ctrl-Break, and when the console is closed.
    HANGUP_SIGNAL = signal.SIGBREAK
else:
    HANGUP_SIGNAL = signal.SIGHUP


@contextmanager
def hold_ctrl_c_in_children() -> Iterator[None]:
    """Keep Ctrl-C from the processes started here, which cannot handle it while Python starts."""
    if sys.platform == "win32":
        import ctypes

        set_handler = ctypes.WinDLL("kernel32").SetConsoleCtrlHandler
        set_handler(None, True)
        try:
            yield
        finally:
            set_handler(None, False)
    else:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def delay_stop_signals() -> Iterator[None]:
    """Put off Ctrl-C and `kill` until the block ends, so that its work is never half done."""
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM, HANGUP_SIGNAL)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if received:
            signal.raise_signal(received[0])


def leave_signals_to_parent() -> None:
    """Call this in a process that was started within `hold_ctrl_c_in_children`."""
    # SIG_IGN and a blocked signal are not used from here on, because bots would inherit them.
    for number in (signal.SIGINT, HANGUP_SIGNAL):
        signal.signal(number, lambda *_: None)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
