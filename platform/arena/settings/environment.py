"""Where settings come from: the environment, then `spar.env` in the data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import environ

env = environ.Env()

DATA_DIR = Path(os.environ.get("SPAR_DATA", "spar-data")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
if (DATA_DIR / "spar.env").exists():
    environ.Env.read_env(DATA_DIR / "spar.env")


def kept_secret(name: str) -> str:
    """A random secret, made on first use and kept in the data folder."""
    path = DATA_DIR / name
    if not path.exists():
        # Linking a finished file means that processes which start together agree on one secret.
        with tempfile.NamedTemporaryFile("w", dir=DATA_DIR) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
