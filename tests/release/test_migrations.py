"""A released migration never changes. A release adds its own to recorded/migrations.json."""

import hashlib

from tests.release.interface import recorded
from tests.support import ROOT


def test_the_released_migrations_are_unchanged():
    def get_hash(name):
        text = (ROOT / "platform/arena" / name).read_text("utf-8")
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    released = recorded("migrations")
    assert {name: get_hash(name) for name in released} == released
