"""A program that runs in a container, spoken to through the engine's attach socket."""

import os
import select
import socket
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from docker.errors import APIError, DockerException

from sandbox.docker.engine import Engine, asking
from sandbox.docker.usage import Gauge, is_visible
from sandbox.errors import SandboxError
from sandbox.process import LINE_BYTES, Process
from sandbox.values import Ending, Usage

# A frame's header has the stream's number first, and the length in its last four bytes.
HEADER_BYTES = 8
STDOUT = 1
WATCH_SECONDS = 1.0


class Container(Process):
    def __init__(self, engine: Engine, container: str, cleanup: ExitStack) -> None:
        self._api, self._id = engine.api, container
        self._frames = b""
        self._output_open = True
        self._paused = self._out_of_memory = False
        self._cpu = 0.0
        # Attach first, or the first lines would be lost.
        streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
        attached = self._api.attach_socket(container, streams)
        self._socket = cleanup.enter_context(socket.socket(fileno=os.dup(attached.fileno())))
        attached._response.close()
        self._api.start(container)
        super().__init__(self._socket.fileno(), self._socket.fileno())

        pid = self._api.inspect_container(container)["State"]["Pid"]
        self._gauge = Gauge(pid) if is_visible(pid, container) else None
        self._over = threading.Event()
        cleanup.callback(self._over.set)
        threading.Thread(target=self._watch, daemon=True).start()
        self._cleanup = cleanup.pop_all()

    def send(self, lines: bytes | bytearray) -> None:
        if self._gauge:
            self._gauge.note_request()
        super().send(lines)

    def usage(self) -> Usage:
        if self._gauge is None:
            self._ask_for_cpu()
            return Usage(self._cpu)
        usage = self._gauge.usage()
        return usage._replace(cpu=max(usage.cpu, self._cpu))

    def pause(self) -> None:
        if not self._paused and self._ending is None:
            # A container that has just ended refuses, and `receive` will say so.
            with asking(), suppress(APIError):
                self._api.pause(self._id)
                self._paused = True

    def resume(self) -> None:
        if self._paused:
            self._paused = False
            with asking(), suppress(APIError):
                self._api.unpause(self._id)

    def _watch(self) -> None:
        """Count the CPU time of processes too brief to be seen, and end one short of memory."""
        while not self._over.wait(WATCH_SECONDS):
            self._ask_for_cpu()
            with suppress(DockerException, OSError):
                if "oom" in self._events():
                    self._out_of_memory = True
                    self._api.kill(self._id)

    def _events(self) -> set[str]:
        """What the engine remembers of the container. It forgets when it is restarted."""
        # The engine takes a fraction of a second, which the SDK's types leave out. Whole seconds
        # would miss what has just happened.
        now: Any = time.time()
        events = self._api.events(1, now, {"container": self._id}, decode=True)
        return {event["Action"] for event in events}

    def _ask_for_cpu(self) -> None:
        with suppress(DockerException, OSError, KeyError):
            figures = self._api.stats(self._id, stream=False, one_shot=True)
            self._cpu = max(self._cpu, figures["cpu_stats"]["cpu_usage"]["total_usage"] / 1e9)

    def _watch_input(self, wanted: bool) -> None:
        self._poller.modify(self._socket, select.POLLIN | (select.POLLOUT if wanted else 0))

    def _take(self, descriptor: int) -> bytes | None:
        try:
            data = os.read(descriptor, LINE_BYTES)
        except BlockingIOError:
            return None
        except ConnectionError:
            data = b""
        if not data:
            self._output_open = False
            return b""
        frames, start = self._frames + data, 0
        output: list[bytes] = []
        while len(frames) >= (body := start + HEADER_BYTES):
            end = body + int.from_bytes(frames[body - 4 : body])
            if end > len(frames):
                break
            (output.append if frames[start] == STDOUT else self._log.add)(frames[body:end])
            start = end
        self._frames = frames[start:]
        return b"".join(output) or None

    def _catch_up(self) -> None:
        # Both streams share the socket. Unread lines are a reason to stop, or they would pile up.
        waiting = self._lines or len(self._partial) > LINE_BYTES
        if not waiting and (chunk := self._take(self._socket.fileno())):
            self._split(chunk)

    def _close_input(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def _drain(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._output_open and (left := deadline - time.monotonic()) > 0:
            if self._poller.poll(left * 1000):
                self._take(self._socket.fileno())

    def _end(self, grace: float) -> Ending:
        with self._cleanup, asking():
            self.resume()
            self._drain(grace)
            self._take(self._socket.fileno())
            # The engine will not finish with a container while its output waits to be read.
            self._socket.close()
            if self._output_open:
                with suppress(APIError):
                    self._api.kill(self._id)
            self._api.wait(self._id, timeout=60)
            state = self._api.inspect_container(self._id)["State"]
            if state["Error"] or state["Status"] != "exited":
                raise SandboxError(f"Docker lost the container. {state['Error']}")
            status = None if self._output_open else state["ExitCode"]
            ending = Ending(status, self._out_of_memory or state["OOMKilled"])
            if status and not ending.out_of_memory:
                events = self._events()
                # The container's state may not tell of it yet.
                if "oom" in events:
                    return Ending(status, out_of_memory=True)
                if not events or "kill" in events:
                    raise SandboxError("The container was stopped from outside.")
            return ending
