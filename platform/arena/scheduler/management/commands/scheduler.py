import signal
import sys
import threading
import time

from django.core.management.base import BaseCommand

from arena.scheduler.change_watcher import ChangeWatcher
from arena.scheduler.tasks import get_tasks
from arena.server import GIL_SWITCH_SECONDS

SHUTDOWN_TIMEOUT_SECONDS = 3


class Command(BaseCommand):
    help = (
        "Run the scheduler until it is stopped. It wakes idle workers, requeues lost jobs, updates "
        "ladders, challenges and tournaments, and deletes expired data."
    )
    requires_system_checks = []

    def handle(self, *args: object, **options: object) -> None:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        # The tasks' threads compete for the GIL, as those of a web process do.
        sys.setswitchinterval(GIL_SWITCH_SECONDS)
        watcher = ChangeWatcher()
        threads = [
            threading.Thread(
                target=task.run, args=[stop, watcher.subscribe()], name=task.id, daemon=True
            )
            for task in get_tasks()
        ]
        threads.append(threading.Thread(target=watcher.run, args=[stop], daemon=True))
        for thread in threads:
            thread.start()
        stop.wait()
        deadline = time.monotonic() + SHUTDOWN_TIMEOUT_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
