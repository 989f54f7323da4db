"""Which arena the author is signed in to: from the environment, or from `spar login`'s file."""

import os
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from spar.errors import Failure, WrongCall

_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


class Credentials(msgspec.Struct, frozen=True):
    url: str
    token: str
    # Known if `spar login` made the token, which the next login then revokes.
    token_id: int | None = None


def arena_address(typed: str) -> str:
    """An address as people type or paste it, cut down to its scheme, host and port."""
    typed = typed.strip()
    try:
        parts = urlsplit(typed if "://" in typed else f"//{typed}")
        scheme = parts.scheme or ("http" if parts.hostname in _LOCAL_HOSTS else "https")
        if scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{scheme}://{parts.netloc.rpartition('@')[2].lower()}"
    except ValueError:
        pass
    raise WrongCall(f"{typed!r} is not an arena's address, such as http://127.0.0.1:8000.")


def is_exposed(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "http" and parts.hostname not in _LOCAL_HOSTS


def current() -> Credentials:
    """SPAR_URL and SPAR_TOKEN come first. A stored token goes only to the arena that gave it."""
    login = stored()
    url, token = os.environ.get("SPAR_URL"), os.environ.get("SPAR_TOKEN", "").strip()
    if url:
        url = arena_address(url)
    elif login:
        url = login.url
    if url and token:
        return Credentials(url, token)
    if login and login.url == url:
        return login
    raise Failure(
        f"You are not signed in{f' to {url}' if url else ''}. Run `spar login {url or 'URL'}`, "
        "or set both SPAR_URL and SPAR_TOKEN."
    )


def stored() -> Credentials | None:
    try:
        return msgspec.json.decode(_file().read_bytes(), type=Credentials)
    except (FileNotFoundError, ValueError, msgspec.DecodeError):
        return None


def store(credentials: Credentials) -> Path:
    file = _file()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A temporary file is its owner's alone from the start.
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        draft.write(msgspec.json.encode(credentials))
    return Path(draft.name).replace(file)


def _file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "spar/login.json"
