"""Password checks, reset links and recovery codes."""

import secrets
from functools import partial

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest
from django.urls import reverse

from arena.accounts import rate_limits, tokens
from arena.accounts.models import User
from arena.common.exceptions import UserError

WRONG_CREDENTIALS = "That username and password do not match an account."
# No letters that can be mistaken for digits, since people write the code down.
CODE_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"


def authenticate(request: HttpRequest, username: str, password: str) -> User | None:
    """Return the active user with this username and password, if the rate limits allow a try."""
    # Allauth's backend would look the name up by the database's rules for case. It stays in the
    # settings because every stored session names it.
    check_password = partial(ModelBackend().authenticate, request, username, password)
    return rate_limits.limit_sign_in(request, username, check_password)


def confirm(request: HttpRequest, user: User, password: str, field: str = "password") -> None:
    """Raise `UserError` unless this is the user's password. Sensitive changes require it."""
    if authenticate(request, user.username, password) != user:
        raise UserError("That is not your password. Try again.", field)


def make_reset_path(user: User) -> str:
    """Return the path of a single-use link for choosing this user's new password."""
    key = default_token_generator.make_token(user)
    return reverse("account_reset_password_from_key", args=[user_pk_to_url_str(user), key])


def make_recovery_code(user: User) -> str:
    """Replace the user's recovery code with a new one of 118 random bits, and return it."""
    groups = ["".join(secrets.choice(CODE_ALPHABET) for _ in range(4)) for _ in range(6)]
    user.recovery_digest = tokens.hash_secret("".join(groups))
    user.save(update_fields=["recovery_digest"])
    return "-".join(groups)


def get_reset_path_for_code(request: HttpRequest, code: str) -> str:
    """Return the reset path for a recovery code's user. The code works until the reset is done."""
    rate_limits.limit_recovery_code(request)
    normalised = "".join(filter(str.isalnum, code.lower()))
    user = User.objects.filter(
        recovery_digest=tokens.hash_secret(normalised), is_active=True
    ).first()
    if user is None:
        raise UserError("That recovery code is not valid. Each code works only once.", "code")
    return make_reset_path(user)


def set_email(user: User, email: str) -> None:
    # Allauth keeps a copy, and would go on sending reset links there.
    EmailAddress.objects.filter(user=user).delete()
    user.email = email.lower()
    user.save(update_fields=["email"])
