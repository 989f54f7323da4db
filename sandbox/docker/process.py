"""A program that runs in a container. Its three streams share the engine's attach socket."""

import os
import select
import socket
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from docker.errors import APIError, DockerException

from sandbox.docker.engine import DockerEngine, translate_docker_errors
from sandbox.docker.usage import ContainerUsageMeter, is_visible_in_proc
from sandbox.errors import SandboxError
from sandbox.process import MAX_LINE_BYTES, Process
from sandbox.values import Ending, Usage

# Output comes in frames. A frame's header starts with the number of its stream, and its last four
# bytes are the length of its body.
FRAME_HEADER_BYTES = 8
STDOUT_STREAM = 1
MONITOR_SECONDS = 1.0


class DockerProcess(Process):
    def __init__(self, engine: DockerEngine, container_id: str, cleanup: ExitStack) -> None:
        self._api, self._container_id = engine.api, container_id
        self._partial_frame = b""
        self._output_open = True
        self._paused = self._out_of_memory = False
        self._cpu_seconds = 0.0
        # Attach before starting the container, or its first lines would be lost.
        streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
        attached = self._api.attach_socket(container_id, streams)
        self._socket = cleanup.enter_context(socket.socket(fileno=os.dup(attached.fileno())))
        attached._response.close()
        self._api.start(container_id)
        super().__init__(self._socket.fileno(), self._socket.fileno())

        pid = self._api.inspect_container(container_id)["State"]["Pid"]
        self._meter = ContainerUsageMeter(pid) if is_visible_in_proc(pid, container_id) else None
        self._terminated = threading.Event()
        cleanup.callback(self._terminated.set)
        threading.Thread(target=self._monitor, daemon=True).start()
        self._cleanup = cleanup.pop_all()

    def send(self, lines: bytes | bytearray) -> None:
        if self._meter:
            self._meter.record_request()
        super().send(lines)

    def usage(self) -> Usage:
        if self._meter is None:
            self._update_cpu_from_engine()
            return Usage(self._cpu_seconds)
        usage = self._meter.read()
        return usage._replace(cpu=max(usage.cpu, self._cpu_seconds))

    def pause(self) -> None:
        if not self._paused and self._ending is None:
            # This fails if the container has just exited, which `receive` will report.
            with translate_docker_errors(), suppress(APIError):
                self._api.pause(self._container_id)
                self._paused = True

    def resume(self) -> None:
        if self._paused:
            self._paused = False
            with translate_docker_errors(), suppress(APIError):
                self._api.unpause(self._container_id)

    def _monitor(self) -> None:
        """Poll the engine for CPU time, and kill the container if it has run out of memory.

        The engine's figure includes processes that were too short-lived to be seen in /proc.
        """
        while not self._terminated.wait(MONITOR_SECONDS):
            self._update_cpu_from_engine()
            with suppress(DockerException, OSError):
                if "oom" in self._fetch_events():
                    self._out_of_memory = True
                    self._api.kill(self._container_id)

    def _fetch_events(self) -> set[str]:
        """Return the names of the container's events. The engine forgets them when it restarts."""
        # The engine accepts fractions of a second, although the SDK's types do not. Whole seconds
        # would miss the latest events.
        now: Any = time.time()
        events = self._api.events(1, now, {"container": self._container_id}, decode=True)
        return {event["Action"] for event in events}

    def _update_cpu_from_engine(self) -> None:
        with suppress(DockerException, OSError, KeyError):
            stats = self._api.stats(self._container_id, stream=False, one_shot=True)
            seconds = stats["cpu_stats"]["cpu_usage"]["total_usage"] / 1e9
            self._cpu_seconds = max(self._cpu_seconds, seconds)

    def _poll_for_writing(self, enabled: bool) -> None:
        self._poller.modify(self._socket, select.POLLIN | (select.POLLOUT if enabled else 0))

    def _read_once(self, descriptor: int) -> bytes | None:
        try:
            data = os.read(descriptor, MAX_LINE_BYTES)
        except BlockingIOError:
            return None
        except ConnectionError:
            data = b""
        if not data:
            self._output_open = False
            return b""
        frames, start = self._partial_frame + data, 0
        output: list[bytes] = []
        while len(frames) >= (body_start := start + FRAME_HEADER_BYTES):
            end = body_start + int.from_bytes(frames[body_start - 4 : body_start])
            if end > len(frames):
                break
            if frames[start] == STDOUT_STREAM:
                output.append(frames[body_start:end])
            else:
                self._log.add(frames[body_start:end])
            start = end
        self._partial_frame = frames[start:]
        return b"".join(output) or None

    def _read_stderr(self) -> None:
        # Reading stderr also reads stdout. Stop while lines are unread, or they would pile up.
        has_unread_output = self._lines or len(self._partial_line) > MAX_LINE_BYTES
        if not has_unread_output and (chunk := self._read_once(self._socket.fileno())):
            self._buffer_lines(chunk)

    def _close_stdin(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def _drain_output(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._output_open and (remaining := deadline - time.monotonic()) > 0:
            if self._poller.poll(remaining * 1000):
                self._read_once(self._socket.fileno())

    def _terminate(self, grace: float) -> Ending:
        with self._cleanup, translate_docker_errors():
            self.resume()
            self._drain_output(grace)
            self._read_once(self._socket.fileno())
            # The engine does not finish stopping a container while it has unread output.
            self._socket.close()
            if self._output_open:
                with suppress(APIError):
                    self._api.kill(self._container_id)
            self._api.wait(self._container_id, timeout=60)
            state = self._api.inspect_container(self._container_id)["State"]
            if state["Error"] or state["Status"] != "exited":
                raise SandboxError(f"Docker lost the container. {state['Error']}")
            status = None if self._output_open else state["ExitCode"]
            ending = Ending(status, self._out_of_memory or state["OOMKilled"])
            if status and not ending.out_of_memory:
                events = self._fetch_events()
                # The event can appear before the container's state has OOMKilled.
                if "oom" in events:
                    return Ending(status, out_of_memory=True)
                if not events or "kill" in events:
                    raise SandboxError("The container was stopped by something other than Spar.")
            return ending
