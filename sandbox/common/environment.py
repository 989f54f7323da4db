"""What a program finds in every sandbox: its directories, variables, resource limits and user."""

import secrets

BOT_DIR = "/bot"
SCRATCH_DIR = "/tmp"
OUTPUT_DIR = "/out"
DEFAULT_VARIABLES = {
    "PATH": "/usr/local/bin:/usr/bin:/bin:/usr/local/go/bin",
    "HOME": SCRATCH_DIR,
    "TMPDIR": SCRATCH_DIR,
    "LANG": "C.UTF-8",
}
PRLIMIT_OPTIONS = ("--core=0", "--nofile=1024")
# This is enough for semaphores, but too little to serve as a second scratch directory.
DEV_SHM_BYTES = 1024 * 1024
# Neither Debian nor systemd assigns these user ids.
BOT_UIDS = range(60578, 61184)
BOT_GID = BOT_UIDS[0]


def choose_bot_uid() -> int:
    """Return a random user id, so that two bots rarely share the kernel's per-user quotas."""
    return secrets.choice(BOT_UIDS)
