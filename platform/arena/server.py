"""How gunicorn serves the site: `gunicorn -c python:arena.server`."""

import os

wsgi_app = "arena.wsgi"
preload_app = True
# Taking in results is Python work, so it needs processes; threads are for slow clients.
workers = int(os.environ.get("SPAR_WEB_PROCESSES") or min(4, max(2, os.cpu_count() or 1)))
worker_class = "gthread"
threads = 8
graceful_timeout = 3
loglevel = "warning"
control_socket_disable = True
