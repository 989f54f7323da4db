"""A log that cannot grow beyond a fixed size."""

KEPT_BYTES = 32 * 1024


class BoundedLog:
    """Keeps the first and the last 32 KiB of the text that is added to it."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped_bytes = 0

    def add(self, text: bytes) -> None:
        self._kept += text
        excess = len(self._kept) - 2 * KEPT_BYTES
        if excess > 0:
            del self._kept[KEPT_BYTES : KEPT_BYTES + excess]
            self._dropped_bytes += excess

    def text(self) -> str:
        dropped = self._dropped_bytes
        gap = f"\n[{dropped:,} bytes left out]\n".encode() if dropped else b""
        return (self._kept[:KEPT_BYTES] + gap + self._kept[KEPT_BYTES:]).decode(errors="replace")
