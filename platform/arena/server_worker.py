"""Gunicorn's threaded worker, with a time limit for clients that stall in the middle of a request.

Gunicorn has none, so a laptop that is closed during an upload would hold a thread for ever.
"""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gunicorn.workers.gthread import TConn, ThreadWorker

# This limits each pause, not the whole transfer, so a slow client can take as long as it needs.
STALL_SECONDS = 30


class ClientSocket(socket.socket):
    """Reports a stalled client as a reset connection, which gunicorn and Django both expect."""

    def setblocking(self, flag: bool, /) -> None:
        self.settimeout(STALL_SECONDS if flag else 0)

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        with self._reset_on_timeout():
            if data := super().recv(size, flags):
                return data
        # Otherwise Django would take the first half of a form for the whole form.
        raise ConnectionResetError(errno.ECONNRESET, "The client closed the connection.")

    def sendall(self, data: Any, flags: int = 0, /) -> None:
        # Python's own `sendall` applies the timeout to the whole transfer.
        unsent = memoryview(data)
        with self._reset_on_timeout():
            while unsent:
                unsent = unsent[self.send(unsent, flags) :]

    def sendfile(self, file: Any, offset: int = 0, count: int | None = None) -> int:
        with self._reset_on_timeout():
            return super().sendfile(file, offset, count)

    @contextmanager
    def _reset_on_timeout(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            # Without this, gunicorn's main loop would wait for the client again when it closes.
            with suppress(OSError):
                self.shutdown(socket.SHUT_RDWR)
            raise ConnectionResetError(errno.ECONNRESET, "The client stopped responding.") from None


class Worker(ThreadWorker):
    def enqueue_req(self, conn: TConn) -> None:
        if type(conn.sock) is socket.socket:
            conn.sock = ClientSocket(fileno=conn.sock.detach())
        super().enqueue_req(conn)  # type: ignore[no-untyped-call]
