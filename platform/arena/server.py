"""How gunicorn serves the site: `gunicorn -c python:arena.server`."""

from arena.settings.deployment import SPAR_WEB_PROCESSES

wsgi_app = "arena.wsgi"
preload_app = True
workers = SPAR_WEB_PROCESSES
# Threads are for slow clients.
worker_class = "gthread"
threads = 8
graceful_timeout = 3
loglevel = "warning"
control_socket_disable = True
