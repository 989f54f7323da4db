import gc
import io
import signal
import subprocess

import pytest

from spar.cli import main


@pytest.fixture
def run_spar(monkeypatch, capsys):
    """Like `tests.support.spar`, but in this process, which saves Python's start-up time.

    Use the real command to test signals, pipes, locales, or anything that plays a game.
    """
    # `main` changes these for the whole process, so they are restored afterwards.
    gc_threshold = gc.get_threshold()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}

    def run_spar(*arguments, input=""):
        command = ["spar", *map(str, arguments)]
        monkeypatch.setattr("sys.argv", command)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(input.encode())))
        with pytest.raises(SystemExit) as exited:
            main()
        return subprocess.CompletedProcess(command, exited.value.code, *capsys.readouterr())

    yield run_spar
    gc.set_threshold(*gc_threshold)
    for number, handler in handlers.items():
        signal.signal(number, handler)
