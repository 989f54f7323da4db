"""Storing a new version, queueing its build, and making a version live."""

import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from arena.accounts.models import User
from arena.bots import checks, python_packages
from arena.bots.file_deletion import require_files
from arena.bots.fingerprints import compute_fingerprint
from arena.bots.models import Bot, Check, Version
from arena.bots.unpacking import unpack_upload
from arena.common.exceptions import UserError
from arena.common.storage import save_new_file
from arena.jobs import job_needs, queue, workers
from arena.jobs.models import Job, Priority
from matches import packages
from matches.clock import Clock
from matches.house_bots import EXPERT_BOT, HOUSE_PREFIX
from matches.resource_limits import DEFAULT_LIMITS, MIB
from matches.worker.protocol import ENCODING_FEATURE, LAYOUTS_FEATURE, PARAMS_FEATURE
from spades import Rules

BUILD_JOB = "build"
# The expert's build and check take longer than all the other house bots' together. They wait this
# long, so that a new arena shows its first ratings before them.
EXPERT_BUILD_DELAY = timedelta(seconds=20)
# Unpacking a large upload takes seconds of CPU, so each web process does one at a time.
LARGE_UPLOAD_BYTES = 1 << 20
_large_upload_lock = threading.Lock()


def add_version(
    bot: Bot,
    upload: "File[bytes]",
    user: User,
    notes: str = "",
    enforce_limits: Callable[[int], None] = lambda size: None,
    after_storing: Callable[[], None] = lambda: None,
    *,
    entry: str = "",
    max_mb: int = DEFAULT_LIMITS.upload_mb,
) -> tuple[Version, bool]:
    """Store an upload and queue its build. Return the version, and whether it was created.

    An unsaved bot is saved with its first version, and the user becomes its owner. If the bot
    already has a version with the same source code, that version is made live instead, and keeps
    any notes that it has. If its files were deleted, it gets them back and is built again.
    `enforce_limits` runs first in the transaction that adds the version, and may raise UserError.
    It is given the number of bytes that the upload adds to the storage.
    `after_storing` runs last in that transaction. If it raises an error, nothing is stored.
    `entry` names the file that starts the bot. If that is needed, `EntryQuestion` is raised.
    """
    lock = _large_upload_lock if upload.size > LARGE_UPLOAD_BYTES else nullcontext()
    with lock, tempfile.TemporaryDirectory(prefix="spar-upload-") as scratch:
        unpacked = unpack_upload(bot, upload, entry, max_mb * MIB, Path(scratch))
        source = unpacked.source
        if blocked_reason := workers.get_upload_blocked_reason(source.language):
            raise UserError(blocked_reason, field="file")

        def finish() -> None:
            if unpacked.answer:
                Bot.objects.filter(pk=bot.pk).update(**unpacked.answer)
            after_storing()

        return _store_version(bot, source, user, notes, enforce_limits, finish, upload.size)


def add_house_bots() -> None:
    """Add the house bots as if they were uploaded, so a release that changes one adds a version.

    A version that has failed is tried again.
    """
    names = [HOUSE_PREFIX + name for name in packages.HOUSE_BOTS]
    # Builds are served in the order of upload, so the expert comes last.
    for name in sorted(names, key=lambda name: name == EXPERT_BOT):
        if name == EXPERT_BOT and not settings.SPAR_INSTALL_EXPERT:
            continue
        bot, _ = Bot.objects.get_or_create(name=name, defaults={"house": True, "published": True})
        with tempfile.TemporaryDirectory(prefix="spar-house-") as scratch:
            source = packages.load(bot.name, Path(scratch) / "source")
            live = bot.live_version
            if live is None or live.digest != source.digest:
                _store_version(bot, source, None, "", lambda size: None)


@transaction.atomic
def make_live(version: Version) -> None:
    """Make the version live as soon as it has passed its check. A failed one is tried again."""
    Bot.lock(version.bot_id)
    version.refresh_from_db()
    require_files(version)
    version.requested_at = timezone.now()
    version.save(update_fields=["requested_at"])
    if version.state == Version.State.READY:
        checks.update_live_version(version.bot)
    elif version.state == Version.State.FAILED:
        _retry_version(version)


def get_jobs(version: Version) -> QuerySet[Job]:
    """Return the jobs that must finish before the version can go live."""
    initial_checks = version.checks.filter(is_initial=True).values("pk")
    builds = Job.objects.filter(kind=BUILD_JOB, subject=version.pk)
    return builds | Job.objects.filter(kind=checks.CHECK_JOB, subject__in=initial_checks)


def _store_version(
    bot: Bot,
    source: packages.BotSource,
    user: User | None,
    notes: str,
    enforce_limits: Callable[[int], None],
    after_storing: Callable[[], None] = lambda: None,
    upload_size: int = 0,
) -> tuple[Version, bool]:
    with tempfile.TemporaryFile() as packed:
        packages.pack(source.folder, packed)
        fingerprint = compute_fingerprint(packed, source.params or ())
        size = packed.seek(0, os.SEEK_END)
        file_name = save_new_file(f"sources/{source.digest[:32]}.zip", File(packed))
    needs = python_packages.get_upload_needs(source)
    if source.params is not None:
        needs = job_needs.join([needs, job_needs.FEATURE + PARAMS_FEATURE])
    if source.imports_encoding:
        needs = job_needs.join([needs, job_needs.FEATURE + ENCODING_FEATURE])
    is_file_kept = False
    try:
        with transaction.atomic():
            same = Version.objects.filter(bot=bot.pk, digest=source.digest)
            enforce_limits(0 if same.with_files().exists() else size)
            if bot.pk is None:
                bot.save()
                bot.owners.add(*[user] if user else [])
            else:
                Bot.lock(bot.pk)
            file_fields = {"source": file_name, "size": size, "uploader": user}
            file_fields["fingerprint"] = fingerprint
            # An author is not penalised for an archive that is compressed worse than the site's.
            file_fields |= {"upload_size": min(upload_size, size), **_describe_source(source)}
            if version := bot.versions.filter(digest=source.digest).first():
                created, uses_file = False, version.files_deleted_at is not None
                same.filter(notes="").update(notes=notes)
                has_failed = version.state == Version.State.FAILED
                if uses_file or (has_failed and python_packages.NEEDS_PACKAGES in needs):
                    same.update(needs=needs, environment="")
                if uses_file:
                    same.update(**file_fields, files_deleted_at=None)
                    version.refresh_from_db()
                    _retry_version(version)
                make_live(version)
            else:
                created = uses_file = True
                version = _create_version(bot, source, notes=notes, needs=needs, **file_fields)
            after_storing()
        is_file_kept = uses_file
        return version, created
    finally:
        if not is_file_kept:
            default_storage.delete(file_name)


def _describe_source(source: packages.BotSource) -> dict[str, object]:
    return {
        "entry": source.found_entry,
        "upload_notes": list(source.notes),
        "needs_new_builder": source.needs_new_worker,
    }


def _create_version(bot: Bot, source: packages.BotSource, /, **fields: object) -> Version:
    last_number = bot.versions.aggregate(last=Max("number"))["last"] or 0
    version = bot.versions.create(
        number=last_number + 1,
        digest=source.digest,
        language=source.language,
        **fields,
    )
    _enqueue_build(version)
    match_settings = Check.to_field_values(Rules.named(bot.rule_set), Clock())
    # The build's result queues this check.
    version.checks.create(is_initial=True, **match_settings)
    return version


def _retry_version(version: Version) -> None:
    """Queue a failed or restored version again: its build, or only its check if it is built."""
    python_packages.discard_failed_build(version)
    version.state = Version.State.CHECKING if version.package else Version.State.BUILDING
    version.save(update_fields=["state"])
    if not version.package:
        # The new build's result will queue these checks.
        version.checks.update(state=Check.State.WAITING)
        _enqueue_build(version)
    checks.start_initial_check(version, Rules.named(version.bot.rule_set), Clock())


def _enqueue_build(version: Version) -> None:
    job = queue.build_job(
        BUILD_JOB,
        version.pk,
        needs=[version.language, *job_needs.get_features(version.needs)],
        house_only=version.bot.house,
        priority=Priority.UPLOAD,
        account_user_id=version.uploader_id,
    )
    if version.needs_new_builder:
        job.needs = job_needs.join([job.needs, job_needs.FEATURE + LAYOUTS_FEATURE])
    if version.bot.name == EXPERT_BOT:
        job.not_before += EXPERT_BUILD_DELAY
    job.save()
