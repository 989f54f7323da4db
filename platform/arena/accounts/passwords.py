"""Checking a password within the limits on guessing, and getting back in without one."""

import secrets
from contextlib import ExitStack

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest
from django.urls import reverse

from arena.accounts import tokens
from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, get_client_ip, hit, refund

PERIOD = 600
WRONG = "That name and password do not match an account."
# No letters that can be mistaken for digits, since people write the code down.
CODE_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"


def authenticate(request: HttpRequest, username: str, password: str) -> User | None:
    """The active user with this name and password. Only wrong guesses count against a limit."""
    name, address = username.casefold(), get_client_ip(request)
    attempts = settings.SPAR_SIGN_IN_ATTEMPTS
    # The tightest is for one name at one address: a stranger elsewhere cannot lock a user out,
    # and a pupil who has forgotten a password does not lock the classroom out.
    limits = [
        (RateLimit("wrong passwords from this address", 100 * attempts, PERIOD), address),
        (RateLimit("wrong passwords", attempts, PERIOD), f"{address} {name}"),
        (RateLimit("wrong passwords for this name", 10 * attempts, PERIOD), name),
    ]
    # Each guess is paid for first, or many at once would all slip under the limit.
    with ExitStack() as refunds:
        for limit, who in limits:
            hit(limit, who)
            refunds.callback(refund, limit, who)
        user = auth.authenticate(request, username=username, password=password)
        if user is None:
            refunds.pop_all()
    return user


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
    hit(RateLimit("recovery codes from this address", 100, PERIOD), get_client_ip(request))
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
