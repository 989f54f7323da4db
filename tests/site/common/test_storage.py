import io

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from arena.jobs.handlers import JobResult
from tests.site import factories

pytestmark = pytest.mark.django_db


def test_files_are_accessed_only_through_the_storage_api(settings):
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": memory}
    version = factories.upload("mine", factories.make_user())
    factories.run_queued_jobs()
    version.bot.refresh_from_db()
    match = factories.make_match(version.bot, version.bot)
    factories.run_queued_jobs()
    assert match.games.first().read_replay().board == 1
    assert not settings.MEDIA_ROOT.exists()


def test_a_repeated_upload_or_result_loses_no_file_on_a_storage_that_overwrites(settings):
    overwriting = settings.STORAGES["default"] | {"OPTIONS": {"allow_overwrite": True}}
    settings.STORAGES = settings.STORAGES | {"default": overwriting}
    version = factories.upload("mine", factories.make_user())
    assert factories.upload(version.bot, version.uploader) == version
    assert default_storage.exists(version.source.name)

    accepted, repeated = (JobResult(io.BytesIO(), factories.make_worker(), 0) for _ in range(2))
    kept = accepted.store("replays/1.json.gz", ContentFile(b"game"))
    repeated.store("replays/1.json.gz", ContentFile(b"game"))
    repeated.discard()
    assert default_storage.exists(kept) and kept.endswith(".json.gz")
