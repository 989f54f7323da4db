"""Finds the mistakes in the settings that do not stop the arena, such as a misspelt name."""

import os
from difflib import get_close_matches

from arena.settings.environment import env, env_file

# The site does not read these through `env`, but may share an environment with programs that do.
OTHER_SETTINGS = {
    "SPAR_BROKER_LISTEN",
    "SPAR_DATA",
    "SPAR_DOCKER_IMAGE",
    "SPAR_DOCKER_RUNTIME",
    "SPAR_DOCKER_SOCKET",
    "SPAR_LANGUAGES",
    "SPAR_LISTEN",
    "SPAR_SANDBOX_TOOLCHAINS",
    "SPAR_SITE",
    "SPAR_TOKEN",
    "SPAR_WORKERS",
    "SPAR_WORKER_CACHE",
    "SPAR_WORKER_TOKEN",
    "SPAR_WORKER_TOKEN_FILE",
}
# The file may also set other programs' variables, so without SPAR_ a name must be this similar.
SIMILARITY_WITHOUT_PREFIX = 0.85


def find_problems() -> list[str]:
    """Call this after every setting has been read, since that is how their names become known."""
    known = env.names_read | OTHER_SETTINGS
    given = {name for name in os.environ if name.upper().startswith("SPAR_")}
    given.update(env_file.line_numbers)
    unknown = (_describe_unknown(name, known) for name in sorted(given - known))
    return [*env_file.problems, *filter(None, unknown), *env.problems]


def _describe_unknown(name: str, known: set[str]) -> str:
    number, upper = env_file.line_numbers.get(name), name.upper()
    if upper.startswith("SPAR_"):
        nearest = get_close_matches(upper, known, 1, cutoff=0)
    elif f"SPAR_{upper}" in known:
        nearest = [f"SPAR_{upper}"]
    else:
        nearest = get_close_matches(upper, known, 1, SIMILARITY_WITHOUT_PREFIX)
    if not nearest:
        return ""
    place = f"Line {number} of spar.env: " if number else "The environment variable "
    return f"{place}{name} is not a setting, so it is ignored. The nearest name is {nearest[0]}."
