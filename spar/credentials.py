"""The arena's URL and the user's token, from the environment or the file of `spar login`."""

import os
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from spar.errors import CommandError, UsageError

_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


class Credentials(msgspec.Struct, frozen=True):
    url: str
    token: str
    # It is set if `spar login` created the token, so that the next login can revoke it.
    token_id: int | None = None


def normalise_url(text: str) -> str:
    """Reduce a typed or pasted URL to its scheme, host and port."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        scheme = parts.scheme or ("http" if parts.hostname in _LOCAL_HOSTS else "https")
        if scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{scheme}://{parts.netloc.rpartition('@')[2].lower()}"
    except ValueError:
        pass
    raise UsageError(f"{text!r} is not a valid URL. Give one such as http://127.0.0.1:8000.")


def is_unencrypted(url: str) -> bool:
    """Whether requests to this URL would cross a network as plain text."""
    parts = urlsplit(url)
    return parts.scheme == "http" and parts.hostname not in _LOCAL_HOSTS


def get_current() -> Credentials:
    """Return the credentials to use. SPAR_URL and SPAR_TOKEN override the saved login.

    A saved token is sent only to the arena that issued it.
    """
    login = load()
    url, token = os.environ.get("SPAR_URL"), os.environ.get("SPAR_TOKEN", "").strip()
    if url:
        url = normalise_url(url)
    elif login:
        url = login.url
    if url and token:
        return Credentials(url, token)
    if login and login.url == url:
        return login
    raise CommandError(
        f"You are not signed in{f' to {url}' if url else ''}. Run `spar login {url or 'URL'}`, "
        "or set both SPAR_URL and SPAR_TOKEN."
    )


def load() -> Credentials | None:
    try:
        return msgspec.json.decode(_get_login_path().read_bytes(), type=Credentials)
    except (FileNotFoundError, ValueError, msgspec.DecodeError):
        return None


def save(credentials: Credentials) -> Path:
    file = _get_login_path()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A temporary file is created with mode 600, so the token is never readable by others.
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        draft.write(msgspec.json.encode(credentials))
    return Path(draft.name).replace(file)


def _get_login_path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "spar/login.json"
