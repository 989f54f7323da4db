"""Tells the scheduler's tasks when the database has changed, so that an idle arena can sleep."""

import threading

from django.db import Error, connection

POLL_SECONDS = 0.33
# Each query's result changes when another connection commits a write. Neither reads a table.
VERSION_QUERY = {"sqlite": "PRAGMA data_version", "postgresql": "SELECT pg_current_snapshot()"}


class ChangeWatcher:
    def __init__(self) -> None:
        self._events: list[threading.Event] = []

    def subscribe(self) -> threading.Event:
        """Return an event that is set after every change, and when the watcher stops."""
        self._events.append(threading.Event())
        return self._events[-1]

    def run(self, stop: threading.Event) -> None:
        last_version = None
        while not stop.wait(POLL_SECONDS):
            if (version := _read_version()) != last_version:
                last_version = version
                self._notify()
        self._notify()
        connection.close()

    def _notify(self) -> None:
        for event in self._events:
            event.set()


def _read_version() -> object:
    """Return the database's version, or None during an outage, which the tasks report."""
    try:
        with connection.cursor() as cursor:
            cursor.execute(VERSION_QUERY[connection.vendor])
            return cursor.fetchone()
    except Error:
        connection.close()
        return None
