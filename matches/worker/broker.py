"""The Celery app with which the scheduler wakes workers.

Its only message means "there is work" and has no arguments. So a message that is lost, repeated or
forged cannot run code or change a result.
"""

import hashlib
import ssl
from pathlib import Path
from typing import Any

from celery import Celery

WAKE_TASK = "spar.wake"
# Every worker reads this queue. Workers from release 0.1 read no other.
SHARED_QUEUE = "spar"
FILESYSTEM_SCHEME = "filesystem://"
FILE_TRANSPORT = "matches.worker.file_transport:Transport"


def make_celery_app(broker_url: str) -> Celery:
    """Return an app for a broker such as Redis, or for a directory if the URL is filesystem://."""
    options: dict[str, object] = {"socket_connect_timeout": 2, "socket_timeout": 5}
    transport = None
    if broker_url.startswith(FILESYSTEM_SCHEME):
        folder = Path(broker_url.removeprefix(FILESYSTEM_SCHEME)) / "messages"
        folder.mkdir(parents=True, exist_ok=True)
        broker_url, transport = f"{FILESYSTEM_SCHEME}localhost", FILE_TRANSPORT
        options = {
            "data_folder_in": str(folder),
            "data_folder_out": str(folder),
            "polling_interval": 0.33,
        }
    app = Celery("spar", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=broker_url,
        broker_transport=transport,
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


def count_unread_messages(app: Celery, queue: str) -> int:
    with app.producer_or_acquire() as producer:
        declared: Any = app.amqp.queues[queue](producer.channel).queue_declare()
    return int(declared.message_count)


def send_wake_messages(app: Celery, count: int, queue: str = SHARED_QUEUE) -> None:
    """Send one message for each of `count` idle slots that should claim a job.

    They have no expiry time, because a worker whose clock is ahead would discard them all.
    """
    for _ in range(count):
        app.send_task(WAKE_TASK, queue=queue)
