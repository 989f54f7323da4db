from pathlib import Path

from spar.arena_log import ArenaLog


def test_a_log_that_cannot_be_written_is_reported_once_and_problems_still_show(capsys):
    log = ArenaLog(Path("/dev/full"))
    for line in ["2026-01-01 12:00:00,000 INFO arena: routine"] * 50 + ["A problem."]:
        log.log_line(line)
    assert capsys.readouterr().err.splitlines() == [
        "Some lines could not be written to /dev/full: [Errno 28] No space left on device",
        "A problem.",
    ]
