"""What a program finds in every sandbox: its directories, variables, resource limits and user."""

import secrets

BOT_DIR = "/bot"
SCRATCH_DIR = "/tmp"
OUTPUT_DIR = "/out"
# sandbox/Dockerfile gives this name to each of BOT_UIDS.
USER_NAME = "bot"
DEFAULT_VARIABLES = {
    "PATH": "/usr/local/bin:/usr/bin:/bin:/usr/local/go/bin",
    "HOME": SCRATCH_DIR,
    "TMPDIR": SCRATCH_DIR,
    "LANG": "C.UTF-8",
    "USER": USER_NAME,
    "LOGNAME": USER_NAME,
}
# Deep searches and large local arrays need more than the usual 8 MiB. Only the part that is used
# counts as memory. "Unlimited" would be worse: glibc then gives each new thread only 2 MiB.
STACK_BYTES = 256 * 1024 * 1024
# This is enough for semaphores, but too little to serve as a second scratch directory.
DEV_SHM_BYTES = 1024 * 1024
# Neither Debian nor systemd assigns these user ids.
BOT_UIDS = range(60578, 61184)
BOT_GID = BOT_UIDS[0]


def make_prlimit_options(stack_bytes: int = STACK_BYTES) -> list[str]:
    return ["--core=0", "--nofile=1024", f"--stack={stack_bytes}"]


def choose_bot_uid() -> int:
    """Return a random user id, so that two bots rarely share the kernel's per-user quotas."""
    return secrets.choice(BOT_UIDS)
