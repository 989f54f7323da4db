"""Telling users what happened while they were away."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from arena.accounts.models import Notice, User

KEPT = timedelta(days=90)


def send_notice(users: Iterable[User], text: str, url: str = "") -> None:
    """Leave each user a notice in plain text. `url` is the path of the page that tells more."""
    present = {user.pk for user in users if user.is_active}
    Notice.objects.filter(user__in=present, created_at__lt=timezone.now() - KEPT).delete()
    Notice.objects.bulk_create(Notice(user_id=pk, text=text, url=url) for pk in present)
