"""How a worker's process is started."""

import sys

import msgspec

# In the environment, since a command line would show the token to every user of the machine.
OPTIONS_VARIABLE = "SPAR_WORKER_OPTIONS"
WORKER_COMMAND = [sys.executable, "-P", "-m", "matches.worker"]
# The status with which a worker ends if starting it again would not help.
REFUSED_EXIT_STATUS = 3


class WorkerOptions(msgspec.Struct, frozen=True):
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
