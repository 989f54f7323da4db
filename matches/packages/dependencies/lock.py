"""The file packages.json in a built bot, which says exactly which packages it runs with."""

import hashlib
import secrets
from pathlib import Path

import msgspec

from matches.packages.dependencies.target import Target

LOCK_FILE = "packages.json"


class Lock(msgspec.Struct, frozen=True):
    """The site stores this with the build, so a field may be added but never changed."""

    target: Target
    index_id: str
    # Such as "numpy==2.2.1". They include what the bot's packages depend on.
    pins: tuple[str, ...] = ()
    # The packages that the operator does not allow. There are often dozens, from `pip freeze`.
    refused: tuple[str, ...] = ()
    # A sentence for every other thing that was not done as the author wrote it.
    warnings: tuple[str, ...] = ()

    @property
    def set_key(self) -> str:
        return make_key(self.target, self.index_id, self.pins)


def make_key(*inputs: object) -> str:
    """Return a name for a cache's entry. It is short, because Windows limits a path's length."""
    return hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()[:20]


def read_lock(built: Path) -> Lock | None:
    try:
        return msgspec.json.decode((built / LOCK_FILE).read_bytes(), type=Lock)
    except FileNotFoundError:
        return None


def write_lock(lock: Lock, built: Path) -> None:
    if read_lock(built) != lock:
        # Another command may be reading it.
        draft = built / f"draft-{secrets.token_hex(8)}"
        draft.write_bytes(msgspec.json.encode(lock))
        draft.replace(built / LOCK_FILE)
