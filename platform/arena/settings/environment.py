"""Where settings come from: the environment, then `spar.env` in the data folder."""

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

LARGEST_NUMBER = 10**12


class StrictEnv(environ.Env):
    """A blank setting has its default, and one that makes no sense is refused by name."""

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
                if 0 <= (number := cast(text)) <= LARGEST_NUMBER:
                    return number
            kind = "a whole number" if cast is int else "a number"
            raise ImproperlyConfigured(f"{var} is {kind} from 0 up, with no unit, not {text!r}.")
        try:
            return super().get_value(var, cast, default, parse_default)
        except ValueError as error:
            raise ImproperlyConfigured(f"{var} cannot be read: {error}.") from error


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ImproperlyConfigured(complaint)


def _read_settings_file(path: Path) -> None:
    """The library skips a line that has a byte order mark, or spaces around its name."""
    lines = path.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
    tidied = (re.sub(r"\s*=\s*", "=", line.strip(), count=1) for line in lines)
    environ.Env.read_env(io.StringIO("\n".join(tidied)))


env = StrictEnv()  # type: ignore[no-untyped-call]

DATA_DIR = Path(os.environ.get("SPAR_DATA", "spar-data")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
if (DATA_DIR / "spar.env").exists():
    _read_settings_file(DATA_DIR / "spar.env")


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
