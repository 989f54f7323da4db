"""The Celery app with which the scheduler wakes workers.

Its only message means "there is work" and has no arguments. So a message that is lost, repeated or
forged cannot run code or change a result.
"""

import hashlib
import os
import ssl
from pathlib import Path

from celery import Celery

WAKE_TASK = "spar.wake"
# Every worker reads this queue. Workers from release 0.1 read no other.
SHARED_QUEUE = "spar"
FILESYSTEM_SCHEME = "filesystem://"
# The scheduler keeps sending messages while jobs wait, so an old message is not needed.
WAKE_EXPIRES_SECONDS = 10


def make_celery_app(broker_url: str) -> Celery:
    """Return an app for a broker such as Redis, or for a directory if the URL is filesystem://."""
    options: dict[str, object] = {"socket_connect_timeout": 2, "socket_timeout": 5}
    if broker_url.startswith(FILESYSTEM_SCHEME):
        directory = Path(broker_url.removeprefix(FILESYSTEM_SCHEME))
        # Kombu does not write messages atomically, and a worker that reads half of one exits. So
        # each sender writes to its own directory, and `send_wake_messages` moves the files.
        outbox = directory / f"drafts-{os.getpid()}"
        for path in (directory / "messages", outbox):
            path.mkdir(parents=True, exist_ok=True)
        broker_url = f"{FILESYSTEM_SCHEME}localhost"
        options = {
            "data_folder_in": str(directory / "messages"),
            "data_folder_out": str(outbox),
            "control_folder": str(directory / "control"),
            "polling_interval": 0.33,
        }
    app = Celery("spar", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=broker_url,
        broker_transport_options=options,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        accept_content=["json"],
        task_default_queue=SHARED_QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        # A prefetch limit would stall the filesystem transport, which acknowledges every 2 s.
        worker_prefetch_multiplier=0,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        # With remote control, a single message could shut a worker down.
        worker_enable_remote_control=False,
    )
    if broker_url.lower().startswith("rediss://"):
        # Kombu's default is to accept any certificate. Options in the URL replace this one.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    return app


def get_worker_queue(token: str, name: str) -> str:
    """Return the name of the queue that only this worker reads. It is the same after a restart."""
    return f"spar-{hashlib.sha256(f'{name} {token}'.encode()).hexdigest()[:16]}"


def send_wake_messages(app: Celery, slots: int, queue: str = SHARED_QUEUE) -> None:
    """Send one message for each of `slots` idle slots that should claim a job."""
    for _ in range(slots):
        app.send_task(WAKE_TASK, queue=queue, expires=WAKE_EXPIRES_SECONDS)
    options = app.conf.broker_transport_options
    if "data_folder_out" in options:
        for message in Path(options["data_folder_out"]).iterdir():
            message.rename(Path(options["data_folder_in"]) / message.name)
