"""Taking an upload from a user: which bot it is for, and the limits that it must keep."""

import re
import unicodedata

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import IntegrityError
from django.db.models import Sum, Value
from django.db.models.functions import Lower

from arena.accounts.models import User
from arena.bots import checks, versions
from arena.bots.models import Bot, Check, Version, validate_name
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit
from matches.packages import MAX_PACKED
from matches.packages.limits import MIB

MAX_NAME_LENGTH = 40
# Pages have these names under /bots/.
RESERVED_NAMES = {"new", "mine"}
NAME_TAKEN = "Another bot has this name. Choose a different one."
TOO_LARGE = f"An upload may be {MAX_PACKED // MIB} MiB at most. Leave out what the bot never reads."


def get_bot_for_upload(user: User, name: str, filename: str, rule_set: str) -> Bot:
    """The user's bot of this name, or a new one that is not saved yet."""
    name = unicodedata.normalize("NFKC", name) or _name_after(filename, user)
    try:
        validate_name(name)
    except ValidationError as error:
        raise UserError(error.messages[0], "name") from None
    if len(name) > MAX_NAME_LENGTH:
        raise UserError(f"A name has {MAX_NAME_LENGTH} characters at most.", "name")
    bot = _named(name)
    if not _open_to(user, name, bot):
        raise UserError(NAME_TAKEN, "name")
    return bot or Bot(name=name, rule_set=rule_set or "classic")


def upload_version(bot: Bot, file: "File[bytes]", user: User, notes: str) -> tuple[Version, bool]:
    """Add a version within the user's limits. Also says whether the source is new to the bot."""
    _refuse_retired(bot)

    def refuse_without_room() -> None:
        if bot.pk is None:
            enforce_bot_limit(user)
        _refuse_beyond_quota(user, file.size)

    def claim_room() -> None:
        # Another of the user's uploads may have taken it while this one was unpacked.
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        refuse_without_room()

    refuse_without_room()
    _spend_upload(user)
    try:
        return versions.add_version(bot, file, user, notes, claim_room)
    except IntegrityError:
        raise UserError(NAME_TAKEN, "name") from None


def request_live_version(version: Version, user: User) -> None:
    """Go back to a version that passed, or try a failed one again."""
    _refuse_retired(version.bot)
    if version.state == Version.State.FAILED:
        _spend_upload(user)
    versions.make_live(version)


def request_check_retry(check: Check, user: User) -> None:
    if check.state != Check.State.FAILED:
        raise UserError("Only a check that has failed can be run again.", status=409)
    if check.is_initial:
        request_live_version(check.version, user)
    else:
        _spend_upload(user)
        checks.retry_check(check)


def _spend_upload(user: User) -> None:
    hit(RateLimit("uploads and checks", settings.SPAR_UPLOADS_PER_HOUR, 3600), user)


def _refuse_retired(bot: Bot) -> None:
    if bot.retired:
        raise UserError(f"{bot} is retired. Bring it back in its settings first.", status=409)


def enforce_bot_limit(user: User) -> None:
    most = settings.SPAR_BOTS_PER_USER
    if not user.is_staff and user.bots.filter(retired=False).count() >= most:
        raise UserError(
            f"You have {most} bots, which is the limit. Retire one, or upload this as a new "
            "version of one.",
            status=409,
        )


def _refuse_beyond_quota(user: User, size: int) -> None:
    stored = user.uploads.aggregate(total=Sum("size"))["total"] or 0
    most = settings.SPAR_STORED_MB_PER_USER
    if not user.is_staff and stored + size > most * MIB:
        raise UserError(
            f"Your versions take {stored / MIB:.0f} MiB, and this would bring them over your "
            f"{most} MiB. Send something smaller, or ask the operator for more room.",
            "file",
            status=413,
        )


def _named(name: str) -> Bot | None:
    # As the unique constraint compares them, whatever this database makes of letters like Ø.
    return Bot.objects.alias(lower=Lower("name")).filter(lower=Lower(Value(name))).first()


def _open_to(user: User, name: str, bot: Bot | None) -> bool:
    return name.lower() not in RESERVED_NAMES and (bot is None or bot.is_owned_by(user))


def _name_after(filename: str, user: User) -> str:
    """The file's stem, with the user's name before it if need be: many a file is bot.py."""
    stem = re.sub(r"(\.tar)?\.\w+$", "", filename, flags=re.IGNORECASE)
    for wanted in (stem, f"{user.username}-{stem}"):
        name = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFKC", wanted))
        name = name.strip(".-")[:MAX_NAME_LENGTH]
        if name and _open_to(user, name, _named(name)):
            break
    return name
