"""Checking a password within the limits on guessing, and getting back in without one."""

import secrets

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.contrib import auth
from django.http import HttpRequest
from django.urls import reverse

from arena.accounts import rate_limits, tokens
from arena.accounts.models import User
from arena.common.exceptions import UserError

WRONG = "That name and password do not match an account."
# No letters that can be mistaken for digits, since people write the code down.
CODE_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"


def authenticate(request: HttpRequest, username: str, password: str) -> User | None:
    """The active user with this name and password. Only wrong guesses count against a limit."""
    return rate_limits.limit_sign_in(
        request, username, lambda: auth.authenticate(request, username=username, password=password)
    )


def confirm(request: HttpRequest, user: User, password: str, field: str = "password") -> None:
    """Make sure, before a grave act, that it is the user at the keyboard."""
    if authenticate(request, user.username, password) != user:
        raise UserError("That is not your password.", field)


def make_reset_path(user: User) -> str:
    """Where whoever has the link may choose this user's password, once."""
    key = default_token_generator.make_token(user)
    return reverse("account_reset_password_from_key", args=[user_pk_to_url_str(user), key])


def make_recovery_code(user: User) -> str:
    """A code of 118 random bits, which replaces the user's last one."""
    groups = ["".join(secrets.choice(CODE_ALPHABET) for _ in range(4)) for _ in range(6)]
    user.recovery_digest = tokens.hash_secret("".join(groups))
    user.save(update_fields=["recovery_digest"])
    return "-".join(groups)


def recover(request: HttpRequest, code: str) -> str:
    """The reset path of the user whose code this is. The code lasts until the reset is done."""
    rate_limits.limit_recovery_code(request)
    typed = "".join(filter(str.isalnum, code.lower()))
    user = User.objects.filter(recovery_digest=tokens.hash_secret(typed), is_active=True).first()
    if user is None:
        raise UserError("That is no account's recovery code. Each code works only once.", "code")
    return make_reset_path(user)


def set_email(user: User, email: str) -> None:
    # Allauth keeps a copy, and would go on sending reset links there.
    EmailAddress.objects.filter(user=user).delete()
    user.email = email.lower()
    user.save(update_fields=["email"])
