"""Signing up and in, their rate limits, and e-mail."""

from django.core.exceptions import ImproperlyConfigured
from environ import Env

from arena.settings.environment import env

# Who may sign up: open (anyone), invitation (those with a link) or closed (nobody).
SPAR_SIGN_UP = env.str("SPAR_SIGN_UP", default="open").strip().lower()
if SPAR_SIGN_UP not in {"open", "invitation", "closed"}:
    raise ImproperlyConfigured(
        f"SPAR_SIGN_UP must be open, invitation or closed. It is {SPAR_SIGN_UP!r}."
    )

# New accounts per hour from one IP address, which a whole lecture hall may share.
SPAR_SIGN_UPS_PER_HOUR = env.int("SPAR_SIGN_UPS_PER_HOUR", default=300)
# Wrong passwords for one username from one IP address in ten minutes. A username may have 10 times
# as many from all IP addresses, and an IP address 100 times as many for all usernames.
SPAR_SIGN_IN_ATTEMPTS = env.int("SPAR_SIGN_IN_ATTEMPTS", default=10)

# A mail server, such as smtp+tls://user:password@mail.example.org:587. It is used only to reset
# passwords; without one, recovery codes and links from the operator do that.
SPAR_EMAIL_URL = env.str("SPAR_EMAIL_URL", default="")
# The sender of that mail.
DEFAULT_FROM_EMAIL = env.str("SPAR_EMAIL_FROM", default="spar@localhost")
EMAIL_TIMEOUT = 10
if SPAR_EMAIL_URL:
    vars().update(Env.email_url_config(SPAR_EMAIL_URL))

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
# Passwords that were stored with PBKDF2 still work, and are rehashed at the next sign-in.
PASSWORD_HASHERS = [
    "arena.accounts.hashers.PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ["UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword"]
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/bots/mine/"
PASSWORD_RESET_TIMEOUT = 3 * 24 * 3600

ACCOUNT_ADAPTER = "arena.accounts.adapter.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_SIGNUP_REDIRECT_URL = "/bots/new/"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
# An e-mail address is used only for reset links, so it need not be verified or unique.
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_UNIQUE_EMAIL = False
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Spar] "
# Allauth would count in a separate cache for each process. See arena.accounts.rate_limits instead.
ACCOUNT_RATE_LIMITS = False
