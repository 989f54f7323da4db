import logging

import pytest

from matches.worker import log_filter


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO)
    repeats = log_filter.RepeatFilter()
    caplog.handler.addFilter(repeats)
    yield logging.getLogger(__name__)
    caplog.handler.removeFilter(repeats)


def test_an_error_is_logged_once_a_minute_wherever_it_happens(log, caplog, monkeypatch):
    for path in ("/a/", "/b/"):
        log.error("%s failed", path, exc_info=OSError("The database is down."))
        log.error("%s: %s", path, OSError("The database is down."))
    log.error("/c/ failed", exc_info=OSError("Something else."))
    monkeypatch.setattr(log_filter, "REPEAT_SECONDS", 0)
    log.error("/d/ failed", exc_info=OSError("The database is down."))
    assert caplog.messages == ["/a/ failed", "/c/ failed", "/d/ failed"]


def test_routine_lines_and_different_warnings_are_all_logged(log, caplog):
    for job in (1, 2, 2):
        log.info("claimed")
        log.warning("job %d failed", job)
    assert caplog.messages == ["claimed", "job 1 failed", "claimed", "job 2 failed", "claimed"]
