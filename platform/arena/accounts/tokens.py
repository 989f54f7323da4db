"""Secrets that are shown once and stored only as hashes."""

import hashlib
import secrets

from django.http import HttpRequest

from arena.accounts.models import Token, User
from arena.common.exceptions import UserError

MAX_TOKENS = 100


def new_secret(prefix: str) -> str:
    """Return 256 random bits. The prefix tells a person or a leak scanner what the secret is."""
    return f"{prefix}_{secrets.token_hex(32)}"


def hash_secret(secret: str) -> str:
    # A random secret cannot be guessed from a list, so it needs neither salt nor a slow hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def get_bearer_token(request: HttpRequest) -> str | None:
    """Return the Authorization header's secret. DRF's usual scheme, "Token", is accepted too."""
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() in {"bearer", "token"} else None


def issue(user: User, name: str) -> tuple[Token, str]:
    """Create an API token, and return it with its secret."""
    if user.tokens.count() >= MAX_TOKENS:
        raise UserError(f"You have {MAX_TOKENS} API tokens, which is the limit. Revoke one first.")
    secret = new_secret("spar")
    return user.tokens.create(name=name, digest=hash_secret(secret)), secret
