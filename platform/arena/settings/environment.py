"""Reads settings from the environment, and then from `spar.env` in the data folder."""

import io
import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

MAX_NUMBER = 10**12


class StrictEnv(environ.Env):
    """Gives a blank setting its default, and rejects an invalid one with an error that names it."""

    def get_value(
        self,
        var: str,
        cast: Any = None,
        default: Any = environ.Env.NOTSET,
        parse_default: bool = False,
    ) -> Any:
        text = os.environ.get(var, "").strip()
        if not text and default is not self.NOTSET:
            return default
        if cast in (int, float):
            # The library would drop the letters, and so read "2m" as two seconds.
            with suppress(ValueError):
                if 0 <= (number := cast(text)) <= MAX_NUMBER:
                    return number
            kind = "a whole number" if cast is int else "a number"
            raise ImproperlyConfigured(
                f"{var} must be {kind} from 0 to {MAX_NUMBER:,}, without a unit. It is {text!r}."
            )
        try:
            return super().get_value(var, cast, default, parse_default)
        except ValueError as error:
            raise ImproperlyConfigured(f"{var} is not valid: {error}.") from error


def require(condition: object, message: str) -> None:
    if not condition:
        raise ImproperlyConfigured(message)


def _read_settings_file(path: Path) -> None:
    """Load the file, allowing a byte order mark and spaces, for which the library skips a line."""
    lines = path.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
    normalised = (re.sub(r"\s*=\s*", "=", line.strip(), count=1) for line in lines)
    environ.Env.read_env(io.StringIO("\n".join(normalised)))


env = StrictEnv()  # type: ignore[no-untyped-call]

DATA_DIR = Path(os.environ.get("SPAR_DATA", "spar-data")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
if (DATA_DIR / "spar.env").exists():
    _read_settings_file(DATA_DIR / "spar.env")


def get_or_create_secret(name: str) -> str:
    """Return a random secret that is created on first use and stored in the data folder."""
    path = DATA_DIR / name
    if not path.exists():
        # Linking a finished file means that processes which start together agree on one secret.
        with tempfile.NamedTemporaryFile("w", dir=DATA_DIR) as file, suppress(FileExistsError):
            file.write(secrets.token_urlsafe(48))
            file.flush()
            os.fsync(file.fileno())
            os.link(file.name, path)
    return path.read_text().strip()
