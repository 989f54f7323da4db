"""The words of `Job.needs` and `Version.needs`, which say what workers can run a job.

    java                a language that the worker must have
    built:x86_64        the processor or the toolchain of a stored build. It binds only workers of
    built:javac_25.0.1  release 0.1, since later ones build a bot again if they must
    feature:limits      something that workers of release 0.1 cannot do
    not:HASH:TIME       an environment in which a bot failed to build or start, and the Unix time
                        from which that environment may try again

A job's needs are the union of its bots' needs. Claims group the queue by this text, so a claim
costs the same however many bots there are.
"""

import hashlib
import math
import time
from collections.abc import Iterable

BUILT, EXCLUDED, FEATURE = "built:", "not:", "feature:"
# A build can fail by bad luck, and an operator can repair a worker, so an exclusion ends.
EXCLUSION_SECONDS = 600
# Its end is rounded up to this, so that jobs with the same exclusions have the same needs.
EXCLUSION_STEP_SECONDS = 300


def join(needs: Iterable[str]) -> str:
    """Combine several needs, leaving out the exclusions that have ended."""
    words = {word for each in needs for word in each.split()}
    return " ".join(sorted(w for w in words if not w.startswith(EXCLUDED) or _is_in_force(w)))


def make_built_word(machine_or_toolchain: str) -> str:
    return BUILT + "_".join(machine_or_toolchain.split())


def get_features(needs: str) -> list[str]:
    return [word for word in needs.split() if word.startswith(FEATURE)]


def is_compiled(needs: str) -> bool:
    return any(word.startswith(BUILT) for word in needs.split())


def hash_environment(language: str, environment: str) -> str:
    return hashlib.sha256(f"{language} {environment}".encode()).hexdigest()[:12]


def make_exclusion(language: str, environment: str) -> str:
    steps = math.ceil((time.time() + EXCLUSION_SECONDS) / EXCLUSION_STEP_SECONDS)
    return f"{EXCLUDED}{hash_environment(language, environment)}:{steps * EXCLUSION_STEP_SECONDS}"


def get_excluded_hashes(needs: str) -> set[str]:
    return {w.split(":")[1] for w in needs.split() if w.startswith(EXCLUDED) and _is_in_force(w)}


def get_requirements(needs: str) -> list[str]:
    """Return the words that a worker must match, which are all but the exclusions."""
    return [word for word in needs.split() if not word.startswith(EXCLUDED)]


def _is_in_force(exclusion: str) -> bool:
    return time.time() < int(exclusion.split(":")[2])
