"""The Celery app that the scheduler and the workers share.

Its one message means "there is work" and carries nothing, so a message that is lost, repeated or
forged can neither run code nor change a result.
"""

import hashlib
import os
from pathlib import Path

from celery import Celery

WAKE_TASK = "spar.wake"
# Every worker reads this queue. Workers of the first release have no other.
SHARED_QUEUE = "spar"
FILESYSTEM = "filesystem://"
# The scheduler keeps calling while jobs wait, so an old call is of no use.
WAKE_EXPIRES_SECONDS = 10


def make_celery_app(broker_url: str) -> Celery:
    options: dict[str, object] = {"socket_connect_timeout": 2, "socket_timeout": 5}
    if broker_url.startswith(FILESYSTEM):
        folder = Path(broker_url.removeprefix(FILESYSTEM))
        # Kombu writes a message in place, where a worker may read half of it and end. So each
        # sender writes to a folder of its own, and `send_wake_messages` moves the finished files.
        drafts = folder / f"drafts-{os.getpid()}"
        for needed in (folder / "messages", drafts):
            needed.mkdir(parents=True, exist_ok=True)
        broker_url = f"{FILESYSTEM}localhost"
        options = {
            "data_folder_in": str(folder / "messages"),
            "data_folder_out": str(drafts),
            "control_folder": str(folder / "control"),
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
        # Any limit stalls the filesystem transport, which acknowledges only every two seconds.
        worker_prefetch_multiplier=0,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        # With remote control on, one broker message shuts a worker down.
        worker_enable_remote_control=False,
    )
    return app


def get_worker_queue(token: str, name: str) -> str:
    """The queue that only this worker reads. Its name stays the same when the worker restarts."""
    return f"spar-{hashlib.sha256(f'{name} {token}'.encode()).hexdigest()[:16]}"


def send_wake_messages(app: Celery, slots: int, queue: str = SHARED_QUEUE) -> None:
    """Ask that many idle slots to claim a job."""
    for _ in range(slots):
        app.send_task(WAKE_TASK, queue=queue, expires=WAKE_EXPIRES_SECONDS)
    folders = app.conf.broker_transport_options
    if "data_folder_out" in folders:
        for message in Path(folders["data_folder_out"]).iterdir():
            message.rename(Path(folders["data_folder_in"]) / message.name)
