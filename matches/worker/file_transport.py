"""Celery's filesystem transport, changed so that it survives a full disk.

Kombu's own leaves empty or partial files behind when a write fails, and a worker that reads one
of them exits. It also needs free space in order to receive a message.
"""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils import json


class Channel(filesystem.Channel):
    # With fanout, Kombu keeps routing tables in files. Spar names each message's queue itself.
    supports_fanout = False

    def _put(self, queue: str, payload: object, **_: object) -> None:  # type: ignore[override]
        """Write a draft and then rename it, so that no reader sees part of a message."""
        stem = f"{time.monotonic_ns()}_{uuid.uuid4()}"
        draft = Path(self.data_folder_out, f"{stem}.draft")
        try:
            draft.write_text(json.dumps(payload))
            draft.rename(draft.with_name(f"{stem}.{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        """Take the oldest message, and discard damaged ones, which a power cut can leave."""
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            # If several workers read the file, only the one that deletes it gets the message.
            with suppress(FileNotFoundError, ValueError):
                content = path.read_bytes()
                path.unlink()
                return json.loads(content)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
