import logging

import pytest


@pytest.fixture(autouse=True)
def nothing_swallowed(db, caplog):
    """`advance` logs one tournament's error and goes on to the next. Here that fails the test."""
    yield
    logged = caplog.get_records("call")
    errors = [r for r in logged if r.name.startswith("arena.tourn") and r.levelno >= logging.ERROR]
    assert errors == []
