"""Keeps the arena from losing its last administrator."""

from collections.abc import Sequence

from django.db import transaction

from arena.accounts.models import User


@transaction.atomic
def are_last_administrators(users: Sequence[User]) -> bool:
    """Return whether these users include a superuser, and no other one can sign in to /admin/.

    The superusers stay locked until the caller's transaction ends, so that two of them cannot
    remove each other at the same moment.
    """
    superusers = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    locked = list(superusers.select_for_update())
    others = [each for each in locked if each not in users]
    return others != locked and not any(
        each.is_staff and each.has_usable_password() for each in others
    )
