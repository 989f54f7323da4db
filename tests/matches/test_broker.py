"""Wake-up messages in a real broker's folder, as a worker receives them."""

import errno
import resource
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from kombu.exceptions import OperationalError

from matches.worker import broker, wake_request
from matches.worker.wake_request import WakeRequest


@pytest.fixture
def app(tmp_path):
    with broker.make_celery_app(f"filesystem://{tmp_path}") as app:
        yield app


def receive(app):
    with app.connection_for_read() as connection:
        return app.amqp.queues[broker.SHARED_QUEUE](connection).get(no_ack=True)


@contextmanager
def limit_file_size(size):
    """As on a full disk, a file can be created, but writing more than this to it fails."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("size", [0, 100])
def test_a_failed_write_leaves_no_file_and_the_next_message_arrives(app, tmp_path, size):
    with pytest.raises((OSError, OperationalError), match=str(errno.EFBIG)), limit_file_size(size):
        broker.send_wake_messages(app, 1)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    broker.send_wake_messages(app, 1)
    with limit_file_size(0):
        message = receive(app)
    assert message.headers["task"] == broker.WAKE_TASK
    assert receive(app) is None


@pytest.mark.parametrize("content", [b"", b'{"body": "', bytes(100), b"\xff"])
def test_a_damaged_message_is_discarded(app, tmp_path, content):
    (tmp_path / "messages" / "0_damaged.spar.msg").write_bytes(content)
    broker.send_wake_messages(app, 1)
    assert receive(app).headers["task"] == broker.WAKE_TASK
    assert broker.count_unread_messages(app, broker.SHARED_QUEUE) == 0


def test_a_message_has_no_time_that_an_older_worker_would_compare_with_its_clock(app):
    broker.send_wake_messages(app, 1)
    headers = receive(app).headers
    assert (headers["expires"], headers["eta"]) == (None, None)


def test_a_message_expires_by_the_workers_clock_whatever_an_older_site_says(app, monkeypatch):
    @app.task(name=broker.WAKE_TASK, shared=False)
    def task():
        pass

    def is_discarded(expires):
        app.send_task(broker.WAKE_TASK, expires=datetime.now(UTC) + expires)
        return bool(WakeRequest(receive(app), app=app, task=task).maybe_expire())

    assert not is_discarded(timedelta(hours=-1))
    monkeypatch.setattr(wake_request, "EXPIRES_AFTER", timedelta(seconds=-1))
    assert is_discarded(timedelta(hours=1))
