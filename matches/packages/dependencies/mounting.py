"""Gives a bot's program its packages."""

from dataclasses import replace
from pathlib import Path

from matches.packages.dependencies.cache import MOUNT_POINT, PackageCache
from matches.packages.dependencies.lock import read_lock
from sandbox import Program, SandboxError

# Libraries start a thread for each of the host's cores. A bot has one core and 64 threads, and its
# clock is charged for threads that spin while they wait.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
    "ORT_INTRA_OP_NUM_THREADS",
    "ORT_INTER_OP_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)


def mount_packages(program: Program, built: Path, cache: Path) -> Program:
    """Return the program with its bot's packages, which an `Installer` has put in the cache."""
    lock = read_lock(built)
    if lock is None or not lock.pins:
        return program
    directory = PackageCache(cache).find_set(lock)
    if directory is None:
        raise SandboxError(f"The bot's Python packages are not installed in {cache}.")
    search_path = filter(None, [program.environment.get("PYTHONPATH"), MOUNT_POINT])
    environment = {
        **dict.fromkeys(_THREAD_VARIABLES, "1"),
        "NUMBA_CACHE_DIR": "/tmp/numba",
        **program.environment,
        "PYTHONPATH": ":".join(search_path),
    }
    return replace(
        program,
        folders={**program.folders, MOUNT_POINT: directory},
        environment=environment,
        immutable=[*program.immutable, MOUNT_POINT],
    )
