"""The site's URL, database, broker, file storage and logging."""

import logging
import os
from urllib.parse import urlsplit

from arena.settings.environment import DATA_DIR, env, get_or_create_secret, require

DEBUG = env.bool("SPAR_DEBUG", default=False)
SECRET_KEY = env.str("SPAR_SECRET_KEY", default="") or get_or_create_secret("secret-key")

# The site's public URL. With https, all settings that need TLS are turned on.
SPAR_URL = env.str("SPAR_URL", default="").rstrip("/")
require(
    not SPAR_URL or SPAR_URL.lower().startswith(("http://", "https://")),
    "SPAR_URL must be the site's full URL, such as https://spar.example.org.",
)
_url = urlsplit(SPAR_URL)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *env.list("SPAR_ALLOWED_HOSTS", default=[])]
env.problems += [
    f"SPAR_ALLOWED_HOSTS has {host}, which matches no request. Give only the host's name."
    for host in ALLOWED_HOSTS
    if "/" in host or host.partition(":")[2].isdigit()
]
if _url.hostname:
    ALLOWED_HOSTS.append(_url.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_url.scheme}://{_url.netloc}"]

# The number of proxies in front of the site. With 0, X-Forwarded-* headers are ignored.
SPAR_PROXIES = env.int("SPAR_PROXIES", default=0)
if SPAR_PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

if _url.scheme == "https":
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Health checks and workers on the site's own network do not pass through the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^api/v1/worker/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

if env.str("SPAR_DATABASE_URL", default=""):
    _database = env.get_value("SPAR_DATABASE_URL", cast=env.db_url_config)
    require(
        _database.get("ENGINE", "").endswith(("postgresql", "sqlite3")),
        "SPAR_DATABASE_URL must be a URL such as postgres://user:password@host/spar.",
    )
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "spar.sqlite3"}
if _database["ENGINE"] == "django.db.backends.sqlite3":
    _database["OPTIONS"] = {
        # A deferred transaction that later writes fails at once, whatever the timeout.
        "transaction_mode": "IMMEDIATE",
        # SQLite does not serve waiting writers in turn, so on a busy host one may wait long.
        "timeout": 120,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
else:
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SPAR_BROKER_URL = env.str("SPAR_BROKER_URL", default="") or f"filesystem://{DATA_DIR / 'broker'}"
require("://" in SPAR_BROKER_URL, "SPAR_BROKER_URL must be a URL such as redis://host:6379/0.")

# Verifying results is CPU-bound Python, so it needs several processes, not only threads.
SPAR_WEB_PROCESSES = env.int("SPAR_WEB_PROCESSES", default=0) or min(4, max(2, os.cpu_count() or 1))

MEDIA_ROOT = DATA_DIR / "files"
STORAGES = {
    "default": env.json(
        "SPAR_STORAGE", default={"BACKEND": "django.core.files.storage.FileSystemStorage"}
    ),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

_level = env.str("SPAR_LOG_LEVEL", default="INFO").upper()
require(
    _level in logging.getLevelNamesMapping(),
    "SPAR_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR.",
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "filters": {
        "disk_full": {"()": "arena.common.disk_full.DiskFullFilter"},
        "repeats": {"()": "matches.worker.log_filter.RepeatFilter"},
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "line",
            "filters": ["disk_full", "repeats"],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "arena": {"level": _level},
        "django": {"handlers": [], "level": "ERROR"},
    },
}
