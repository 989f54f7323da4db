"""The command and the options with which a worker's process is started."""

import sys

import msgspec

# The options go in the environment, because every user of the machine can read a command line.
OPTIONS_VARIABLE = "SPAR_WORKER_OPTIONS"
WORKER_COMMAND = [sys.executable, "-P", "-m", "matches.worker"]
# A worker exits with this status if the site refuses it. Restarting it would not help.
REFUSED_EXIT_STATUS = 3


class WorkerOptions(msgspec.Struct, frozen=True):
    """`site` and `broker` are URLs, and `slots` is how many matches the worker plays at once."""

    site: str
    token: str
    broker: str
    name: str
    sandbox: str
    slots: int
    cache: str
    log_level: str = "INFO"

    def to_environment(self) -> dict[str, str]:
        return {OPTIONS_VARIABLE: msgspec.json.encode(self).decode()}
