from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from arena.accounts.models import Notice, User

KEEP_NOTICES_FOR = timedelta(days=90)


def send_notice(users: Iterable[User], text: str, url: str = "") -> None:
    """Send each active user a plain-text notice, and delete their old ones.

    `url` is the path of the page with the details.
    """
    user_ids = {user.pk for user in users if user.is_active}
    Notice.objects.filter(
        user__in=user_ids, created_at__lt=timezone.now() - KEEP_NOTICES_FOR
    ).delete()
    Notice.objects.bulk_create(Notice(user_id=pk, text=text, url=url) for pk in user_ids)
