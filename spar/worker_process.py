"""The worker as a supervised child, which `spar up` and `spar worker` both start."""

import logging
import os
import re
import socket
from pathlib import Path

from matches.local import usable_cores
from matches.worker.options import REFUSED_EXIT_STATUS, WORKER_COMMAND, WorkerOptions
from spar.errors import Failure
from spar.supervisor import Child

# All else stays out of a process that runs strangers' code: above all the site's secrets.
PASSED_ON = re.compile(
    r"PATH|HOME|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|PYTHON\w+|DBUS_SESSION_BUS_ADDRESS|DOCKER_\w+"
    r"|SSL_CERT_\w+|(?i:https?_proxy|no_proxy)|SPAR_(DOCKER|SANDBOX|LANGUAGES)\w*"
)


def pin_languages(folder: Path) -> None:
    """Children run in other folders, where a relative path would lead nowhere."""
    if name := os.environ.get("SPAR_LANGUAGES"):
        os.environ["SPAR_LANGUAGES"] = str(folder / name)


def worker_child(
    *, site: str, token: str, broker: str, sandbox: str, cores: int | None, name: str, cache: Path
) -> Child:
    level = os.environ.get("SPAR_LOG_LEVEL", "").strip().upper() or "INFO"
    if level not in logging.getLevelNamesMapping():
        raise Failure("SPAR_LOG_LEVEL is DEBUG, INFO, WARNING or ERROR.")
    pin_languages(Path.cwd())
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
    environment = {name: value for name, value in os.environ.items() if PASSED_ON.fullmatch(name)}
    return Child(
        "worker",
        WORKER_COMMAND,
        environment | options.to_environment(),
        cache,
        fatal_status=REFUSED_EXIT_STATUS,
    )
