"""What the site does differently for a version that asks for Python packages."""

from functools import partial

from django.conf import settings
from django.db import transaction

from arena.bots.models import Version
from arena.common.storage import delete_file
from arena.jobs import job_needs
from arena.jobs.models import Worker
from matches.packages import BotSource
from matches.packages.dependencies.requirements import read_requirements
from matches.worker.protocol import BATCH_FEATURE, PACKAGES_FEATURE

NEEDS_PACKAGES = job_needs.FEATURE + PACKAGES_FEATURE


def get_upload_needs(source: BotSource) -> str:
    """Return the needs of an upload. A worker of release 0.1 would run it without its packages."""
    if source.imports_batch:
        # It may get Spar's own NumPy, even if packages are turned off.
        return job_needs.join([source.language, NEEDS_PACKAGES, job_needs.FEATURE + BATCH_FEATURE])
    is_on = settings.SPAR_PYTHON_PACKAGE_SETTINGS.allowed != ()
    if not (is_on and read_requirements(source.folder, source.language, source.entry).wanted):
        return source.language
    # An arena that has only such workers goes on ignoring the requirements, as it always did.
    connected = list(Worker.objects.connected())
    if connected and not any(worker.meets(NEEDS_PACKAGES) for worker in connected):
        return source.language
    return job_needs.join([source.language, NEEDS_PACKAGES])


def discard_failed_build(version: Version) -> None:
    """Have the packages chosen again, since the operator may now allow one that was missing."""
    if version.package and NEEDS_PACKAGES in version.needs.split():
        transaction.on_commit(partial(delete_file, str(version.package)))
        version.package, version.package_digest, version.package_size = "", "", 0
        version.save(update_fields=["package", "package_digest", "package_size"])
