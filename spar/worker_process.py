"""Sets up the worker as a supervised process, for both `spar up` and `spar worker`."""

import logging
import os
import re
import socket
from pathlib import Path

from matches.local import usable_cores
from matches.worker.options import REFUSED_EXIT_STATUS, WORKER_COMMAND, WorkerOptions
from spar.errors import CommandError
from spar.supervisor import ChildProcess

# The worker runs strangers' code, so it inherits no other variables, such as the site's secrets.
INHERITED_VARIABLES = re.compile(
    r"PATH|HOME|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|PYTHON\w+|DBUS_SESSION_BUS_ADDRESS|DOCKER_\w+"
    r"|SSL_CERT_\w+|(?i:https?_proxy|no_proxy)|SPAR_(DOCKER|SANDBOX|LANGUAGES)\w*"
)


def resolve_languages_path(folder: Path) -> None:
    """Make SPAR_LANGUAGES an absolute path, since child processes run in other folders."""
    if name := os.environ.get("SPAR_LANGUAGES"):
        os.environ["SPAR_LANGUAGES"] = str(folder / name)


def make_worker_process(
    *, site: str, token: str, broker: str, sandbox: str, cores: int | None, name: str, cache: Path
) -> ChildProcess:
    level = os.environ.get("SPAR_LOG_LEVEL", "").strip().upper() or "INFO"
    if level not in logging.getLevelNamesMapping():
        raise CommandError("SPAR_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR.")
    resolve_languages_path(Path.cwd())
    cache = cache.resolve()
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    options = WorkerOptions(
        site=site,
        token=token,
        broker=broker,
        name=re.sub(r"[^\w.-]", "-", name or socket.gethostname())[:100],
        sandbox=sandbox,
        slots=cores or usable_cores(),
        cache=str(cache),
        log_level=level,
    )
    environment = {
        name: value for name, value in os.environ.items() if INHERITED_VARIABLES.fullmatch(name)
    }
    return ChildProcess(
        "worker",
        WORKER_COMMAND,
        environment | options.to_environment(),
        cache,
        fatal_status=REFUSED_EXIT_STATUS,
    )
