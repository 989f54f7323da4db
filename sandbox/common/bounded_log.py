"""A log of bounded size."""

KEPT_BYTES = 32 * 1024


class Log:
    """Keeps the first and the last 32 KiB of what it is given."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, text: bytes) -> None:
        self._kept += text
        excess = len(self._kept) - 2 * KEPT_BYTES
        if excess > 0:
            del self._kept[KEPT_BYTES : KEPT_BYTES + excess]
            self._dropped += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[:KEPT_BYTES] + gap + self._kept[KEPT_BYTES:]).decode(errors="replace")
