"""Accepting an upload: finding or naming its bot, and enforcing the user's limits."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import IntegrityError

from arena.accounts.models import User
from arena.bots import checks, limits, names, quota, versions
from arena.bots.file_deletion import require_files
from arena.bots.models import Bot, Check, Version
from arena.bots.names import MAX_NAME_LENGTH, NAME_TAKEN_MESSAGE
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit


def describe_too_large(max_mb: int) -> str:
    return f"An upload may be {max_mb} MiB at most. Remove the files that the bot does not use."


def get_bot_for_upload(user: User, name: str, filename: str, rule_set: str) -> Bot:
    """Return the user's bot of this name, or a new bot that is not saved yet."""
    name = names.normalise_name(name) or _derive_name(filename, user)
    try:
        names.validate_name(name)
    except ValidationError as error:
        raise UserError(error.messages[0], "name") from None
    if len(name) > MAX_NAME_LENGTH:
        raise UserError(f"Use a name of at most {MAX_NAME_LENGTH} characters.", "name")
    bot = Bot.objects.find(name)
    if not _is_name_available(user, name, bot):
        raise UserError(NAME_TAKEN_MESSAGE, "name")
    return bot or Bot(name=name, rule_set=rule_set or "classic")


def upload_version(
    bot: Bot,
    file: "File[bytes]",
    user: User,
    notes: str,
    after_storing: Callable[[], None] = lambda: None,
    *,
    entry: str = "",
    max_mb: int | None = None,
) -> tuple[Version, bool]:
    """Add a version within the user's limits. Return it, and whether it was created.

    By default, the upload may be as large as any ladder or tournament allows.
    """
    _require_not_retired(bot)

    def lock_and_enforce_limits(added_bytes: int) -> None:
        # Another upload by this user may have reached a limit while this one was being unpacked.
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        if bot.pk is None:
            enforce_bot_limit(user)
        if added_bytes:
            quota.require_room(user, added_bytes, "file")

    if bot.pk is None:
        enforce_bot_limit(user)
    _enforce_rate_limit(user)
    max_mb = max_mb or limits.get_max_upload_mb()
    try:
        return versions.add_version(
            bot,
            file,
            user,
            notes,
            lock_and_enforce_limits,
            after_storing,
            entry=entry,
            max_mb=max_mb,
        )
    except IntegrityError:
        raise UserError(NAME_TAKEN_MESSAGE, "name") from None


def request_live_version(version: Version, user: User) -> None:
    """Make a version live. A failed one is tried again, which counts as an upload."""
    _require_not_retired(version.bot)
    if version.state == Version.State.FAILED:
        _enforce_rate_limit(user)
    versions.make_live(version)


def request_check_retry(check: Check, user: User) -> None:
    require_files(check.version)
    if check.state != Check.State.FAILED:
        raise UserError("Only a check that has failed can be run again.", status=409)
    if check.is_initial:
        request_live_version(check.version, user)
    else:
        _enforce_rate_limit(user)
        checks.retry_check(check)


def _enforce_rate_limit(user: User) -> None:
    hit(RateLimit("uploads and checks", settings.SPAR_UPLOADS_PER_HOUR, 3600), user)


def _require_not_retired(bot: Bot) -> None:
    if bot.retired:
        raise UserError(
            f"{bot} is retired. First bring it back from retirement on its settings page.",
            status=409,
        )


def enforce_bot_limit(user: User) -> None:
    limit = settings.SPAR_BOTS_PER_USER
    if not user.is_staff and user.bots.filter(retired=False).count() >= limit:
        raise UserError(
            f"You have {limit} bots, which is the limit. Retire one of them first, or upload a "
            "new version of an existing bot.",
            status=409,
        )


def suggest_free_name(name: str) -> str:
    """Return the name with the lowest number after it that no bot has."""
    numbered = (f"{name[: MAX_NAME_LENGTH - len(f'-{n}')]}-{n}" for n in count(2))
    return next(each for each in numbered if Bot.objects.find(each) is None)


def _is_name_available(user: User, name: str, bot: Bot | None) -> bool:
    return bot.is_owned_by(user) if bot else names.fold_name(name) not in names.RESERVED_NAMES


def _derive_name(filename: str, user: User) -> str:
    """Name a bot after its file. If that name is taken, as `bot` often is, add the user's name."""
    stem = re.sub(r"(\.tar)?\.\w+$", "", filename, flags=re.IGNORECASE)
    for candidate in (stem, f"{user.username}-{stem}"):
        name = names.make_name(candidate)
        # Earlier releases put hyphens for combining marks. Such a bot still gets its uploads.
        old_name = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFKC", candidate))
        old_name = old_name.strip(".-")[:MAX_NAME_LENGTH]
        if old_name != name and user.bots.filter(name=old_name).exists():
            return name if user.bots.filter(name=name).exists() else old_name
        if name and _is_name_available(user, name, Bot.objects.find(name)):
            break
    return name
