"""A second web server, only for workers: `gunicorn -c python:arena.worker_api_server`."""

from arena.server import *  # noqa: F403
from arena.settings.deployment import SPAR_WEB_PROCESSES

workers = max(1, SPAR_WEB_PROCESSES - 1)
# Verifying a result is all Python, so more threads would only wait for each other.
threads = 4
