"""What a program sees under bubblewrap."""

import os
from pathlib import Path

from sandbox.errors import SandboxError
from sandbox.values import ENVIRONMENT, MIB, SHARED_MEMORY_BYTES, Limits, Program

TOOLCHAINS = "SPAR_SANDBOX_TOOLCHAINS"
ISOLATION = [
    *("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--new-session"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox", "--clearenv"),
]
SYSTEM = ["usr", "bin", "sbin", "lib", "lib32", "lib64"]
# The little of /etc that toolchains need.
SETTINGS = ["alternatives", "ld.so.cache", "java*", "crypto-policies"]


def toolchain_folders() -> list[Path]:
    """The folders outside /usr that the operator has opened to bots."""
    folders = [Path(name) for name in os.environ.get(TOOLCHAINS, "").split(":") if name]
    for folder in folders:
        if not (folder.is_absolute() and folder.is_dir()):
            raise SandboxError(f"{TOOLCHAINS} names {folder}, which is not a folder's full path.")
    return folders


def layout(
    program: Program,
    limits: Limits,
    folders: dict[str, str],
    writable: list[str],
    toolchains: list[Path],
) -> list[str]:
    """Bubblewrap's options for the namespaces, the files and the environment."""
    options = list(ISOLATION)
    for path in (Path("/", name) for name in SYSTEM):
        if path.is_symlink():
            options += ["--symlink", str(path.readlink()), str(path)]
        elif path.is_dir():
            options += ["--ro-bind", str(path), str(path)]
    options += ["--proc", "/proc", "--dev", "/dev"]
    options += ["--size", str(SHARED_MEMORY_BYTES), "--tmpfs", "/dev/shm"]
    for inside in writable:
        options += ["--size", str(limits.scratch_mb * MIB), "--tmpfs", inside]
    settings = [path for pattern in SETTINGS for path in Path("/etc").glob(pattern)]
    for path in settings + toolchains:
        options += ["--ro-bind-try", str(path), str(path)]
    for inside, outside in folders.items():
        options += ["--ro-bind", outside, inside]
    # Left writable, / and /dev would be scratch space without a size.
    for inside in ("/proc", "/dev", "/"):
        options += ["--remount-ro", inside]
    search = ":".join([*(f"{folder}/bin" for folder in toolchains), ENVIRONMENT["PATH"]])
    for name, value in {**ENVIRONMENT, "PATH": search, **program.environment}.items():
        options += ["--setenv", name, value]
    return [*options, "--chdir", program.start_folder]
