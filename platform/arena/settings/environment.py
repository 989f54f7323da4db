"""Reads settings from the environment, and then from `spar.env` in the data folder."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from arena.settings.env_file import EnvFile

MAX_NUMBER = 10**12


class StrictEnv(environ.Env):
    """Gives a blank setting its default, and rejects an invalid one with an error that names it."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.names_read: set[str] = set()
        self.problems: list[str] = []

    def get_value(
        self,
        var: str,
        cast: Any = None,
        default: Any = environ.Env.NOTSET,
        parse_default: bool = False,
    ) -> Any:
        self.names_read.add(var)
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
        if text.startswith("$") and text.lstrip("$") not in os.environ:
            self.problems.append(
                f"{var} is ignored. Its value starts with $, so it is read as the name of another "
                "variable, which is not set. Choose a value that does not start with $."
            )
        try:
            value = super().get_value(var, cast, default, parse_default)
        except ValueError as error:
            causes = [problem for problem in env_file.problems if var in problem]
            message = " ".join([f"{var} is not valid: {error}.", *causes])
            raise ImproperlyConfigured(message) from error
        # The library splits only at commas, and keeps the spaces after them.
        return re.findall(r"[^\s,;]+", ",".join(value)) if cast is list else value


def require(condition: object, message: str) -> None:
    if not condition:
        raise ImproperlyConfigured(message)


env = StrictEnv()

DATA_DIR = Path(os.environ.get("SPAR_DATA", "spar-data")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
env_file = EnvFile(DATA_DIR / "spar.env")
env_file.load()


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
