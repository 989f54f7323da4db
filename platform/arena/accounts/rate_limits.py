"""Rate limits on signing in, signing up and resetting a password.

Each function counts one attempt, and raises `RateLimitExceeded` if that is one too many.
"""

from collections.abc import Callable
from contextlib import ExitStack

from django.conf import settings
from django.http import HttpRequest

from arena.accounts.models import User
from arena.accounts.usernames import fold_username
from arena.common.rate_limits import RateLimit, hit, refund
from arena.common.request_info import get_client_ip

TEN_MINUTES = 600
HOUR = 3600
RESET_LINKS_PER_IP = RateLimit("reset links for your IP address", 100, HOUR)
RESET_LINKS_PER_EMAIL = RateLimit("reset links for this e-mail address", 5, HOUR)
RECOVERY_CODES_PER_IP = RateLimit("recovery codes from your IP address", 100, TEN_MINUTES)


def limit_sign_in(
    request: HttpRequest, username: str, check_password: Callable[[], User | None]
) -> User | None:
    """Call `check_password` if the limits allow it. Only a wrong password counts as an attempt."""
    account, ip = _identify_account(username), get_client_ip(request)
    attempts = settings.SPAR_SIGN_IN_ATTEMPTS
    # The lowest limit is for one name at one IP address. So a stranger elsewhere cannot easily lock
    # a user out, and a student who has forgotten a password does not lock the classroom out.
    limits = [
        (RateLimit("wrong passwords from your IP address", 100 * attempts, TEN_MINUTES), ip),
        (RateLimit("wrong passwords", attempts, TEN_MINUTES), f"{ip} {account}"),
        (RateLimit("wrong passwords for this username", 10 * attempts, TEN_MINUTES), account),
    ]
    # Count before checking and refund afterwards, or parallel guesses would all get through.
    with ExitStack() as refunds:
        for limit, subject in limits:
            hit(limit, subject)
            refunds.callback(refund, limit, subject)
        user = check_password()
        if user is None:
            refunds.pop_all()
    return user


def _identify_account(username: str) -> str:
    """Return what wrong passwords are counted against: an account and its current password.

    A new password therefore lifts a lock-out at every IP address, however it was set.
    """
    user = User.objects.named(username).first()
    return f"user {user.pk} {user.password}" if user else f"name {fold_username(username)}"


def limit_sign_up(request: HttpRequest) -> None:
    limit = RateLimit("new accounts from your IP address", settings.SPAR_SIGN_UPS_PER_HOUR, HOUR)
    hit(limit, get_client_ip(request))


def limit_reset_email(request: HttpRequest, email: str) -> None:
    hit(RESET_LINKS_PER_IP, get_client_ip(request))
    hit(RESET_LINKS_PER_EMAIL, email.lower())


def limit_recovery_code(request: HttpRequest) -> None:
    hit(RECOVERY_CODES_PER_IP, get_client_ip(request))
