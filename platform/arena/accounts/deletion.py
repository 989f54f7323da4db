"""Deletes an account. Its row is anonymised and kept, because results and logs refer to it."""

from django.db import transaction

from arena.accounts.models import User
from arena.accounts.passwords import set_email
from arena.accounts.signals import delete_account_data, pre_delete_account
from arena.common.exceptions import UserError

DELETED_USERNAME_PREFIX = "deleted-"


@transaction.atomic
def delete_account(user: User) -> None:
    admins = User.objects.filter(is_superuser=True, is_active=True)
    if list(admins.select_for_update().order_by("pk")) == [user]:
        raise UserError("You cannot delete the arena's only administrator. Add another one first.")
    pre_delete_account.send(User, user=user)
    delete_account_data.send(User, user=user)
    user.tokens.all().delete()
    user.notices.all().delete()
    user.groups.clear()
    user.user_permissions.clear()
    set_email(user, "")
    user.username = f"{DELETED_USERNAME_PREFIX}{user.pk}"
    user.first_name = user.last_name = user.recovery_digest = ""
    user.is_active = user.is_staff = user.is_superuser = False
    user.last_login = None
    user.set_unusable_password()
    user.save()
