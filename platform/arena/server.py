"""Gunicorn's configuration for the site: `gunicorn -c python:arena.server`."""

import ctypes
import gc
import os
import signal
import sys
from importlib import import_module

from arena.settings.deployment import SPAR_WEB_PROCESSES

# Slow clients and large uploads each hold a thread, and each thread holds a database connection.
# With the scheduler's and the worker API's, these stay below PostgreSQL's default limit of 100.
TOTAL_THREADS = 48
# A thread gives up the GIL for every query and row, and then waits this long for each busy thread
# before it gets it back. At Python's default of 5 ms, seven threads that render pages stretch a
# transaction of a millisecond to ten seconds, and all that time it holds SQLite's write lock.
GIL_SWITCH_SECONDS = 0.0005
PR_SET_PDEATHSIG = 1

wsgi_app = "arena.wsgi"
preload_app = True
workers = SPAR_WEB_PROCESSES
worker_class = "arena.server_worker.Worker"
threads = max(8, TOTAL_THREADS // workers)
# Longer than the pause between a page's polls or a worker's calls. With gunicorn's 2 s, such a
# request often meets its connection just as it is being closed.
keepalive = 30
graceful_timeout = 3
loglevel = "warning"
control_socket_disable = True


def when_ready(_server: object) -> None:
    """Import every view once, before forking, and exclude those objects from garbage collection."""
    import_module("arena.urls")
    gc.freeze()


def post_fork(_server: object, _worker: object) -> None:
    sys.setswitchinterval(GIL_SWITCH_SECONDS)
    # Many Linux systems share the CPU between sessions (autogroup), and each bot has one. In a
    # single session, all the web processes together would get no more than one bot does.
    os.setsid()
    if sys.platform == "linux":
        # It has now left the process group that `spar up` kills, and a thread that waits for a
        # stalled upload would keep it alive after its parent.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
