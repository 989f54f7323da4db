"""The limit on the bytes that a user's versions take in the arena's storage."""

import re

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, Sum
from django.template.defaultfilters import filesizeformat

from arena.accounts.models import User
from arena.bots.models import Bot, Version
from arena.common.exceptions import UserError
from matches.packages.limits import MIB

HOW_TO_FREE_SPACE = (
    "Delete the files of old versions on a bot's list of versions, "
    "or ask the operator for more space."
)


def get_used_bytes(user: User) -> int:
    """Add up the stored source code and builds of the versions that count against the user.

    A version counts against its uploader. If they have left the bot, it counts against its owners,
    since only owners can delete its files.
    """
    uploader_is_owner = Exists(
        Bot.owners.through.objects.filter(bot=OuterRef("bot"), user=OuterRef("uploader"))
    )
    own = Version.objects.with_files().filter(bot__owners=user)
    counted = own.filter(Q(uploader=user) | ~uploader_is_owner)
    return int(counted.aggregate(total=Sum(F("size") + F("package_size")))["total"] or 0)


def get_limit_bytes(user: User) -> int | None:
    return None if user.is_staff else int(settings.SPAR_STORED_MB_PER_USER * MIB)


def require_room(user: User, size: int, field: str | None = None) -> None:
    """Raise `UserError` unless the user is within the limit with `size` more bytes."""
    limit = get_limit_bytes(user)
    if limit is not None and (used := get_used_bytes(user)) + size > limit:
        needed = f", and this upload needs {format_bytes(size)} more" if size else ""
        raise UserError(
            f"Your versions' source code and builds take {format_bytes(used)} of your limit of "
            f"{limit // MIB} MiB{needed}. {HOW_TO_FREE_SPACE}",
            field,
            status=413,
        )


def format_bytes(size: int) -> str:
    """Write a size in the binary units in which the limits are stated."""
    # Django divides by 1024, but names the decimal units.
    return re.sub("([KMGTP])B", r"\1iB", filesizeformat(size))
