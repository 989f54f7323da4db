"""How a worker's process is started."""

import sys

import msgspec

# In the environment, since a command line would show the token to every user of the machine.
VARIABLE = "SPAR_WORKER_OPTIONS"
COMMAND = [sys.executable, "-P", "-m", "matches.worker"]
# The status with which a worker ends if starting it again would not help.
REFUSED = 3


class Options(msgspec.Struct, frozen=True):
    site: str
    token: str
    broker: str
    name: str
    sandbox: str
    slots: int
    cache: str
    log_level: str = "INFO"

    def variables(self) -> dict[str, str]:
        return {VARIABLE: msgspec.json.encode(self).decode()}
