"""Ladder and tournament entries switch versions by the same rule."""

import pytest
from django.apps import apps

from arena.bots.models import Check


@pytest.mark.parametrize("app", ["ladders", "tournaments"])
def test_an_entry_switches_version_only_when_the_new_check_passes(app):
    entry = apps.get_model(app, "Entry")(version_id=1)
    for state, version_id in [("waiting", 1), ("failed", 1), ("waiting", 1), ("passed", 2)]:
        check = Check(pk=7, version_id=2, state=state)
        assert entry.follow_check(check)
        assert (entry.version_id, entry.check_state) == (version_id, state)
        assert not entry.follow_check(check)
