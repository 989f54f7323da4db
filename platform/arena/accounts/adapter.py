"""Adapts django-allauth to Spar's usernames, invitations and rate limits."""

import logging
import re
import unicodedata
from typing import Any, NoReturn

from allauth.account.adapter import DefaultAccountAdapter
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse

from arena.accounts import invitations, passwords
from arena.accounts.models import User
from arena.accounts.usernames import INVISIBLE, USERNAME_TAKEN, fold_username
from arena.common.exceptions import UserError

log = logging.getLogger(__name__)

USERNAME_PATTERN = re.compile(r"\w[\w.-]{1,29}")
USERNAME_RULE = "Use 2 to 30 letters, digits, dots, dashes or underscores, without spaces."
RESERVED_USERNAMES = {"admin", "house", "spar"}


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": passwords.WRONG_CREDENTIALS,
        "email_password_mismatch": passwords.WRONG_CREDENTIALS,
        "username_taken": USERNAME_TAKEN,
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return invitations.may_sign_up(request)

    def clean_username(self, username: str, shallow: bool = False) -> str:
        username = unicodedata.normalize("NFKC", username)
        if not USERNAME_PATTERN.fullmatch(username) or INVISIBLE.search(username):
            raise ValidationError(f"{USERNAME_RULE} Start with a letter or a digit.")
        if fold_username(username) in RESERVED_USERNAMES:
            raise self.validation_error("username_taken")
        if not shallow:
            User.objects.require_free_name(username)
        return username

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        try:
            return passwords.authenticate(request, credentials["username"], credentials["password"])
        except UserError as error:
            raise ValidationError(error.message) from None

    def respond_user_inactive(self, request: HttpRequest, user: object) -> NoReturn:
        raise UserError("The arena's operator has deactivated this account.", status=403)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("accounts:account")

    def is_ajax(self, request: HttpRequest) -> bool:
        """Always answer with HTML, because programs use the API instead of these pages."""
        return False

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            log.error("An e-mail could not be sent. Check SPAR_EMAIL_URL: %s", error)
            raise UserError(
                "The arena's mail server is not responding. Try again later, or ask the operator "
                "for a reset link.",
                status=503,
            ) from error
