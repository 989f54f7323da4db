"""Tells the scheduler's tasks when the database has changed, so that an idle arena can sleep."""

import threading

from django.db import Error, connection

POLL_SECONDS = 0.33
# Each gives another value after any other connection has committed a write, and reads no table.
VERSION_QUERY = {"sqlite": "PRAGMA data_version", "postgresql": "SELECT pg_current_snapshot()"}


class ChangeWatcher:
    def __init__(self) -> None:
        self._events: list[threading.Event] = []

    def subscribe(self) -> threading.Event:
        """An event that is set after every change, and when the watcher stops."""
        self._events.append(threading.Event())
        return self._events[-1]

    def run(self, stop: threading.Event) -> None:
        seen = None
        while not stop.wait(POLL_SECONDS):
            if (version := _version()) != seen:
                seen = version
                self._notify()
        self._notify()
        connection.close()

    def _notify(self) -> None:
        for event in self._events:
            event.set()


def _version() -> object:
    """None during an outage, which the tasks themselves report."""
    try:
        with connection.cursor() as cursor:
            cursor.execute(VERSION_QUERY[connection.vendor])
            return cursor.fetchone()
    except Error:
        connection.close()
        return None
