"""Deleting a version's source code and build to free space. Its row and its results are kept."""

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from arena.bots.models import Bot, Check, Version
from arena.bots.signals import find_version_use
from arena.common.exceptions import UserError


def get_blocked_reason(version: Version) -> str:
    """Say why the version's files are still needed, or return "" if they are not."""
    if version.pk == version.bot.live_version_id:
        return "It is the live version. Make another version live first."
    if version.is_pending or version.checks.filter(state=Check.State.WAITING).exists():
        return "It is waiting for a build or a check. Try again when that has finished."
    reasons = (reason for _, reason in find_version_use.send(Version, version=version))
    return next(filter(None, reasons), "")


@transaction.atomic
def delete_files(version: Version) -> None:
    """Delete the version's files, or raise `UserError` if they are needed."""
    Bot.lock(version.bot_id)
    version = Version.objects.select_related("bot").get(pk=version.pk)
    if version.files_deleted_at:
        return
    if reason := get_blocked_reason(version):
        raise UserError(f"The files of {version} cannot be deleted. {reason}", status=409)
    # Every stored file has a name of its own, even if two bots have the same source code.
    file_names = [str(file) for file in (version.source, version.package) if file]
    Version.objects.filter(pk=version.pk).update(
        source="", package="", package_size=0, files_deleted_at=timezone.now()
    )

    def delete_from_storage() -> None:
        for name in file_names:
            default_storage.delete(name)

    transaction.on_commit(delete_from_storage, robust=True)


def delete_files_before(bot: Bot, number: int) -> tuple[int, list[int]]:
    """Delete the files of the earlier versions that are not in use.

    Return how many versions lost their files, and the numbers of those that kept them.
    """
    earlier = bot.versions.with_files().filter(number__lt=number)
    versions = list(earlier.only("bot", "number").order_by("number"))
    kept = []
    for version in versions:
        try:
            delete_files(version)
        except UserError:
            kept.append(version.number)
    return len(versions) - len(kept), kept


def require_files(version: Version) -> None:
    if version.files_deleted_at:
        raise UserError(
            f"The files of {version} have been deleted. "
            "To use that version, upload the same source code again.",
            status=409,
        )
