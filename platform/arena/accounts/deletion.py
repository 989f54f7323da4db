"""Deletes an account. Its row is anonymised and kept, because results and logs refer to it."""

from collections.abc import Sequence

from django.db import transaction

from arena.accounts.administrators import are_last_administrators
from arena.accounts.models import User
from arena.accounts.passwords import set_email
from arena.accounts.signals import delete_account_data, pre_delete_account
from arena.accounts.usernames import DELETED_USERNAME_PREFIX
from arena.common.exceptions import UserError


def delete_account(user: User) -> None:
    delete_accounts([user])


@transaction.atomic
def delete_accounts(users: Sequence[User]) -> None:
    """Delete all of these accounts, or none."""
    if are_last_administrators(users):
        raise UserError(
            "Nothing was deleted, because the arena would lose its only administrator. "
            "First give another user staff status and superuser status."
        )
    for signal in (pre_delete_account, delete_account_data):
        for user in users:
            signal.send(User, user=user)
    for user in users:
        _anonymise(user)


def _anonymise(user: User) -> None:
    user.tokens.all().delete()
    user.notices.all().delete()
    user.groups.clear()
    user.user_permissions.clear()
    set_email(user, "")
    user.username = f"{DELETED_USERNAME_PREFIX}{user.pk}"
    user.first_name = user.last_name = user.recovery_digest = ""
    user.is_active = user.is_staff = user.is_superuser = user.can_invite = False
    user.last_login = None
    user.set_unusable_password()
    user.save()
