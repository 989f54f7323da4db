"""A full disk's errors. tests/system/full_disk.py fills a real disk under `spar up`."""

import errno
import logging
import sqlite3
from contextlib import closing

import psycopg
import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile, TemporaryUploadedFile
from django.test import Client

from arena.bots.models import Bot
from arena.common.disk_full import DISK_FULL_MESSAGE, LOG_MESSAGE, DiskFullFilter, is_disk_full
from arena.common.storage import save_new_file
from tests.site import factories
from tests.support import SHORTEST_BOT

NO_SPACE = OSError(errno.ENOSPC, "No space left on device")


def fail_to_write(*_):
    raise OSError(*NO_SPACE.args)


def test_a_full_database_is_recognised_behind_other_errors():
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.Error) as full:
        database.executescript("PRAGMA max_page_count = 1; CREATE TABLE games (id)")
    wrapped = RuntimeError("Could not update the tournament.")
    wrapped.__cause__ = full.value
    assert is_disk_full(ExceptionGroup("", [wrapped, psycopg.errors.DiskFull(), NO_SPACE]))
    assert not is_disk_full(ExceptionGroup("", [wrapped, ValueError("a bug")]))
    assert not is_disk_full(PermissionError(errno.EACCES, "Permission denied"))


def test_the_log_gets_one_line_in_place_of_the_traceback():
    record = logging.makeLogRecord({"msg": "Failed", "exc_info": (OSError, NO_SPACE, None)})
    assert DiskFullFilter().filter(record)
    assert logging.Formatter().format(record) == LOG_MESSAGE


def test_a_file_that_was_not_saved_whole_is_removed(settings):
    class HalfWritten(ContentFile):
        def chunks(self):
            yield b"half"
            fail_to_write()

    with pytest.raises(OSError, match="No space"):
        save_new_file("replays/1.json.gz", HalfWritten(b""))
    assert list((settings.MEDIA_ROOT / "replays").iterdir()) == []


@pytest.mark.parametrize("url", ["/bots/new/", "/api/v1/bots/"])
def test_an_upload_that_cannot_be_written_gets_the_cause(db, settings, monkeypatch, url):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    monkeypatch.setattr(TemporaryUploadedFile, "write", fail_to_write)
    client = Client(raise_request_exception=False)
    client.force_login(factories.make_user())
    response = client.post(url, {"file": SimpleUploadedFile("mine.py", SHORTEST_BOT.encode())})
    assert response.status_code == 507
    assert DISK_FULL_MESSAGE.partition("disk")[2] in response.text
    assert not Bot.objects.exists()
