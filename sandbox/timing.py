"""The clock in which deadlines are given."""

import sys

# Before Python 3.13, `time.monotonic` on Windows moves in steps of 16 ms, a third of a bot's turn.
if sys.platform == "win32":
    from time import perf_counter as monotonic
else:
    from time import monotonic

__all__ = ["monotonic"]
