"""Two seats share nothing that could carry a message, and nothing survives a table."""

import json
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from matches.referee import play_boards
from matches.settings import MatchSettings, RunnableBot
from sandbox import Limits, Program
from spades import Rules
from tests.sandbox import signalling_seat
from tests.sandbox.programs import GENEROUS_CLOCK, ask, make_bot, python_program


@pytest.fixture
def bot_dir(tmp_path):
    """One directory for both seats, because partners are often the same bot."""
    shutil.copy(signalling_seat.__file__, tmp_path)
    return tmp_path


def find_open_channels(sender, receiver):
    """Return the channels that carried a signal. Each seat is a function from command to reply."""
    receiver("listen")
    sender("signal")
    return set(json.loads(receiver("look")))


def test_control_every_channel_works_without_a_sandbox(bot_dir):
    command = [sys.executable, "signalling_seat.py", secrets.token_hex(8)]
    with ExitStack() as stack:

        def start_seat():
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(command, cwd=bot_dir, **pipes))
            return lambda line: print(line, file=process.stdin, flush=True) or next(process.stdout)

        assert find_open_channels(start_seat(), start_seat()) == set(signalling_seat.CHANNELS)


def test_no_channel_works_between_two_seats(sandbox, bot_dir):
    program = Program(["python3", "signalling_seat.py", secrets.token_hex(8)], {"/bot": bot_dir})
    with sandbox.start(program, Limits()) as one, sandbox.start(program, Limits()) as other:
        seats = [lambda line, seat=seat: ask(seat, line.encode()) for seat in (one, other)]
        assert find_open_channels(*seats) == set()


def test_setting_a_files_time_does_nothing(sandbox):
    """Any user may touch /dev/null, which under bubblewrap is the same file for every seat."""
    code = "open('/tmp/f', 'w'); os.utime('/tmp/f', (1, 1)); print(os.stat('/tmp/f').st_mtime == 1)"
    assert sandbox.run(python_program(code), Limits(), 90).log == "False\n"


# These are called with invalid arguments. The kernel's error for that differs from the filter's.
CALLS = ["fanotify_mark", "keyctl", "add_key", "request_key", "io_uring_enter", "inotify_rm_watch"]
CALLS += ["ptrace", "process_vm_readv", "setns", "msgctl", "semctl", "timer_create"]


def test_the_calls_that_reach_beyond_a_sandbox_are_filtered(sandbox):
    import pyseccomp

    numbers = {name: pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) for name in CALLS}
    program = python_program(f"""
        import ctypes, errno
        libc = ctypes.CDLL(None, use_errno=True)
        for name, number in {numbers}.items():
            libc.syscall(number, *[ctypes.c_long(-1)] * 6)
            if ctypes.get_errno() not in (errno.ENOSYS, errno.EPERM):
                print(name)
    """)
    control = subprocess.run([sys.executable, *program.command[1:]], capture_output=True, text=True)
    # A kernel may be built without some of them.
    assert len(control.stdout.split()) > len(CALLS) / 2
    result = sandbox.run(program, Limits(), 90)
    assert (result.ok, result.log) == (True, "")


def test_only_unix_sockets_can_be_created(sandbox):
    program = python_program("""
        import socket
        for family in (socket.AF_UNIX, socket.AF_INET, socket.AF_NETLINK, socket.AF_VSOCK):
            kind = socket.SOCK_RAW if family == socket.AF_NETLINK else socket.SOCK_STREAM
            try:
                print(socket.socket(family, kind).family.name)
            except OSError:
                pass
    """)
    control = subprocess.run([sys.executable, *program.command[1:]], capture_output=True, text=True)
    assert {"AF_INET", "AF_NETLINK"} <= set(control.stdout.split())
    assert sandbox.run(program, Limits(), 90).log == "AF_UNIX\n"


def test_a_bot_cannot_read_another_bots_code(sandbox, tmp_path):
    marker = secrets.token_hex(8)
    for name in ("mine", "other"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{marker}.{name}").write_text(name)
    skipped = ["(", "-path", "/proc", "-o", "-path", "/sys", "-o", "-path", "/usr", ")", "-prune"]
    search = ["find", "/", *skipped, "-o", "-name", f"{marker}.*", "-print"]
    with sandbox.start(python_program("input()", folders={"/bot": tmp_path / "other"}), Limits()):
        log = sandbox.run(Program(search, {"/bot": tmp_path / "mine"}), Limits(), 90).log
    assert [Path(line).suffix for line in log.splitlines() if marker in line] == [".mine"]


def play_tables(sandbox, code, seed, boards=1):
    settings = MatchSettings(
        Rules.from_dict({"table": "two", "max_rounds": 1}), GENEROUS_CLOCK, seed
    )
    players = [RunnableBot("spy", make_bot(code)), RunnableBot("honest", make_bot("pass"))]
    games = play_boards(settings, players, range(1, boards + 1), sandbox)
    return ["".join(game.logs) for game in games]


def test_nothing_survives_from_one_table_to_the_next(sandbox):
    code = """
        for _ in "12":
            print(os.listdir("/tmp") + os.listdir("/dev/shm"), file=sys.stderr)
            open("/tmp/cards", "w"), open("/dev/shm/more", "w")
    """
    assert play_tables(sandbox, code, "seed") == ["[]\n['cards', 'more']\n"] * 2


def test_the_deal_seed_is_in_nothing_that_a_bot_can_see(sandbox, monkeypatch):
    seed = secrets.token_hex(32)
    monkeypatch.setenv("SPAR_SEED", seed)
    code = """
        import glob
        print(line, os.environ, os.uname(), os.listdir("/"), file=sys.stderr)
        for name in ("cmdline", "environ", "mountinfo", "cgroup"):
            for path in glob.glob(f"/proc/[0-9]*/{name}"):
                if os.access(path, os.R_OK):
                    print(subprocess.run(["cat", path], capture_output=True), file=sys.stderr)
    """
    for log in play_tables(sandbox, code, seed):
        assert '"hand"' in log and "/dev/shm" in log and "left out" not in log
        assert seed not in log
