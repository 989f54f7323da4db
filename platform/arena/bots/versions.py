"""A version's way from an upload to being its bot's live one."""

import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, cast

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from arena.accounts.models import User
from arena.bots import checks
from arena.bots.models import Bot, Check, Version
from arena.common.exceptions import UserError
from arena.common.storage import save_new_file
from arena.jobs import queue, workers
from arena.jobs.models import Job, Priority
from matches import packages
from matches.clock import Clock
from matches.house_bots import HOUSE_PREFIX
from spades import Rules

BUILD_JOB = "build"
# Unpacking a large upload takes seconds of CPU, so each web process does one at a time.
LARGE_UPLOAD_BYTES = 1 << 20
_large_upload_lock = threading.Lock()


def add_version(
    bot: Bot,
    upload: "File[bytes]",
    user: User,
    notes: str = "",
    claim_room: Callable[[], None] = lambda: None,
) -> tuple[Version, bool]:
    """Store an upload and queue its build. Also says whether it is new.

    An unsaved bot is saved with its first version, and the user becomes its owner. A source that
    the bot has had before is that version again: it goes live, or is tried anew if it failed.
    `claim_room` is called first in the transaction that adds the version, and may refuse.
    """
    turn = _large_upload_lock if upload.size > LARGE_UPLOAD_BYTES else nullcontext()
    with turn, tempfile.TemporaryDirectory(prefix="spar-upload-") as scratch:
        try:
            source = packages.unpack(
                cast(BinaryIO, upload.file), upload.name or "", Path(scratch) / "source"
            )
        except packages.PackageError as error:
            raise UserError(str(error), field="file") from error
        if obstacle := workers.get_upload_blocked_reason(source.language):
            raise UserError(obstacle, field="file")
        return _add(bot, source, user, notes, claim_room)


def add_house_bots() -> None:
    """House bots go the same way as uploads, so a release that changes one adds a version."""
    for name in packages.HOUSE_BOTS:
        bot, _ = Bot.objects.get_or_create(
            name=HOUSE_PREFIX + name, defaults={"house": True, "published": True}
        )
        with tempfile.TemporaryDirectory(prefix="spar-house-") as scratch:
            source = packages.load(bot.name, Path(scratch) / "source")
            live = bot.live_version
            if live is None or live.digest != source.digest:
                _add(bot, source, None, "", lambda: None)


@transaction.atomic
def make_live(version: Version) -> None:
    """Make this the version that its bot plays with, as soon as it has passed its check."""
    Bot.lock(version.bot_id)
    version.refresh_from_db()
    version.requested_at = timezone.now()
    version.save(update_fields=["requested_at"])
    if version.state == Version.State.READY:
        checks.update_live_version(version.bot)
    elif version.state == Version.State.FAILED:
        _try(version)


def get_jobs(version: Version) -> QuerySet[Job]:
    """What stands between a version and going live; for `queue.get_position` and `queue.get_blocked_reason`."""
    admitting = version.checks.filter(is_initial=True).values("pk")
    builds = Job.objects.filter(kind=BUILD_JOB, subject=version.pk)
    return builds | Job.objects.filter(kind=checks.CHECK_JOB, subject__in=admitting)


def _add(
    bot: Bot,
    source: packages.BotSource,
    user: User | None,
    notes: str,
    claim_room: Callable[[], None],
) -> tuple[Version, bool]:
    with tempfile.TemporaryFile() as packed:
        packages.pack(source.folder, packed)
        size = packed.seek(0, os.SEEK_END)
        stored = save_new_file(f"sources/{source.digest[:32]}.zip", File(packed))
    new = False
    try:
        with transaction.atomic():
            claim_room()
            number = 1
            if bot.pk is None:
                bot.save()
                bot.owners.add(*[user] if user else [])
            else:
                Bot.lock(bot.pk)
                if version := bot.versions.filter(digest=source.digest).first():
                    if notes:
                        bot.versions.filter(pk=version.pk).update(notes=notes)
                    make_live(version)
                    return version, False
                number += bot.versions.aggregate(last=Max("number"))["last"] or 0
            version = bot.versions.create(
                number=number,
                digest=source.digest,
                language=source.language,
                needs=source.language,
                notes=notes,
                uploader=user,
                source=stored,
                size=size,
            )
            _queue_build(version)
            terms = Check.to_field_values(Rules.named(bot.rule_set), Clock())
            # The build's result queues this check.
            version.checks.create(is_initial=True, **terms)
        new = True
        return version, True
    finally:
        if not new:
            default_storage.delete(stored)


def _try(version: Version) -> None:
    """Queue what a version has yet to pass: its build, or only its check if it is built."""
    version.state = Version.State.CHECKING if version.package else Version.State.BUILDING
    version.save(update_fields=["state"])
    if not version.package:
        # They failed with its build, and will be queued by the next.
        version.checks.update(state=Check.State.WAITING)
        _queue_build(version)
    checks.start_initial_check(version, Rules.named(version.bot.rule_set), Clock())


def _queue_build(version: Version) -> None:
    queue.build_job(
        BUILD_JOB,
        version.pk,
        needs=[version.language],
        house_only=version.bot.house,
        priority=Priority.UPLOAD,
        account_user_id=version.uploader_id,
    ).save()
