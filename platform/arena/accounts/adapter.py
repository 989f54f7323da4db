"""Spar's answers to the questions that allauth asks."""

import logging
import re
import unicodedata
from typing import Any, NoReturn

from allauth.account.adapter import DefaultAccountAdapter
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse

from arena.accounts import invitations, passwords
from arena.accounts.deletion import DELETED_USERNAME_PREFIX
from arena.accounts.models import User
from arena.common.exceptions import UserError

logger = logging.getLogger(__name__)

USERNAME = re.compile(r"\w[\w.-]{1,29}")
USERNAME_RULE = "2 to 30 letters, digits, dots, dashes and underscores, with no spaces."
RESERVED = {"admin", "house", "spar"}


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": passwords.WRONG,
        "email_password_mismatch": passwords.WRONG,
        "username_taken": "That name is taken. Choose another.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return invitations.may_sign_up(request)

    def clean_username(self, username: str, shallow: bool = False) -> str:
        username = unicodedata.normalize("NFKC", username)
        if not USERNAME.fullmatch(username):
            raise ValidationError(f"A name is {USERNAME_RULE} It begins with a letter or digit.")
        if username.lower() in RESERVED or username.lower().startswith(DELETED_USERNAME_PREFIX):
            raise self.validation_error("username_taken")
        return super().clean_username(username, shallow)

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        try:
            return passwords.authenticate(request, credentials["username"], credentials["password"])
        except UserError as refusal:
            raise ValidationError(refusal.message) from None

    def respond_user_inactive(self, request: HttpRequest, user: object) -> NoReturn:
        raise UserError("The arena's operator has closed this account.", status=403)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("accounts:account")

    def is_ajax(self, request: HttpRequest) -> bool:
        """Programs use the API, so these pages have one form of answer only."""
        return False

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            logger.error("Mail could not be sent. Check SPAR_EMAIL_URL: %s", error)
            raise UserError(
                "The arena's mail server does not answer. Try later, or ask the operator for a "
                "reset link.",
                status=503,
            ) from error
