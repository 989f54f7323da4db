"""The site on a storage that behaves like the clouds' libraries."""

import gzip
import io

import pytest
from django.core.files import File
from django.core.files.storage import InMemoryStorage, default_storage
from django.utils.functional import cached_property

from arena.common.storage import StorageUnavailable
from arena.games.models import Game
from arena.jobs.models import Job
from arena.operations.backup import reader
from tests.site import factories
from tests.site.games.helpers import make_played_match

pytestmark = pytest.mark.django_db


class CloudError(Exception):
    """As in boto3 and Azure's library, it is not an OSError."""


class CloudFile(File):
    """It is downloaded at its first use, and decompressed if its name ends with .gz."""

    def __init__(self, name, storage):
        self.name, self.storage = name, storage

    @cached_property
    def file(self):
        if not self.storage.exists(self.name):
            raise CloudError("BlobNotFound")
        content = InMemoryStorage._open(self.storage, self.name).read()
        return io.BytesIO(gzip.decompress(content) if self.name.endswith(".gz") else content)


class CloudStorage(InMemoryStorage):
    is_down = False

    def _open(self, name, mode="rb"):
        return CloudFile(name, self)

    def exists(self, name):
        if self.is_down:
            raise CloudError("Could not connect to the endpoint")
        return super().exists(name)


@pytest.fixture(autouse=True)
def use_cloud_storage(settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": f"{__name__}.CloudStorage"}}


def test_a_game_opens_and_an_outage_is_told_apart_from_a_missing_file(client):
    played = make_played_match()
    game, url = played.match.games.first(), f"{played.game_url}story/"
    client.force_login(played.ada)
    assert client.get(url).json()["logs"]

    default_storage.is_down = True
    response = client.get(url)
    assert response.status_code == 503
    assert "file storage" in response.json()["detail"]

    default_storage.is_down = False
    default_storage.delete(game.replay_file.name)
    assert client.get(url).status_code == 410


def test_an_outage_refuses_an_upload_and_counts_no_failure_against_a_job():
    version = factories.upload("early", factories.make_user())
    default_storage.is_down = True
    with pytest.raises(StorageUnavailable):
        factories.upload("late", version.uploader)
    with factories.open_job_loop() as job_loop:
        job_loop.run()
    job = Job.objects.get()
    assert (job.attempt, job.failures, job.state) == (1, 0, Job.State.WAITING)


def test_a_worker_keeps_its_result_until_the_outage_ends(monkeypatch):
    version = factories.upload("patient", factories.make_user())
    save, errors = CloudStorage.save, [CloudError("SlowDown")]

    def fail_once(*arguments):
        if errors:
            raise errors.pop()
        return save(*arguments)

    monkeypatch.setattr(CloudStorage, "save", fail_once)
    # Any status 500 would now fail the job, as those of a long outage would.
    monkeypatch.setattr("matches.worker.site_client.MAX_INTERNAL_ERRORS", 0)
    factories.run_queued_jobs()
    version.refresh_from_db()
    assert (errors, version.state) == ([], "ready")


@pytest.mark.parametrize("content", [b'["a log"]', gzip.compress(b'["a log"]', mtime=0)])
def test_a_backups_file_opens_after_a_restore_even_if_it_was_saved_decompressed(content):
    reader._restore_file("logs/1.json.gz", io.BytesIO(content))
    assert Game(log_file="logs/1.json.gz").read_logs() == ["a log"]
