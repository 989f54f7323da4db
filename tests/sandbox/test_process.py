"""The interface that every sandbox implements."""

import sys
import threading
import time

import pytest

from sandbox import Ending, Limits, LineTooLong, ProcessEnded, Program, SandboxError, open_sandbox
from tests.sandbox.programs import ask, python_program, receive_line
from tests.support import eventually

ECHO = python_program("for line in open('/dev/stdin'): print(line.strip(), flush=True)")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")


def test_lines_go_both_ways_and_receive_returns_none_at_the_deadline(any_sandbox):
    with any_sandbox.start(ECHO, Limits()) as process:
        assert ask(process, "kløver".encode()) == "kløver".encode()
        assert process.receive(time.monotonic() + 0.01) is None
        process.send(b"one\ntwo\n")
        assert [receive_line(process), receive_line(process)] == [b"one", b"two"]
        assert process.kill(grace=60) == Ending(0)


def test_sending_to_a_program_that_reads_late_neither_blocks_nor_loses_data(any_sandbox):
    late_reader = python_program("""
        print("asleep", flush=True)
        time.sleep(0.2)
        print(sys.stdin.buffer.read(4_000_000).count(b"x"))
    """)
    with any_sandbox.start(late_reader, Limits()) as process:
        for _ in range(4):
            process.send(buffer := bytearray(b"x" * 1_000_000))
            buffer[:] = bytes(1_000_000)  # The referee reuses its buffer too.
        assert [receive_line(process), receive_line(process)] == [b"asleep", b"4000000"]


@pytest.mark.parametrize(
    ("last_statement", "description"),
    [("sys.exit(3)", "exited with status 3"), ("os.abort()", "was ended by SIGABRT")],
)
def test_the_ending_is_reported_after_the_last_output(any_sandbox, last_statement, description):
    program = python_program(f"os.write(1, b'first\\nlast'); os.write(2, b'why'); {last_statement}")
    with any_sandbox.start(program, Limits()) as process:
        assert [receive_line(process), receive_line(process)] == [b"first", b"last"]
        with pytest.raises(ProcessEnded) as ended:
            receive_line(process)
        process.send(b"too late\n")
    assert ended.value.ending.describe() == description
    assert process.log() == "why"


@pytest.mark.parametrize(
    ("code", "out_of_memory"),
    [("bytearray(2**60)", True), ("raise ValueError('not a MemoryError or a bad_alloc')", False)],
)
def test_a_memory_error_counts_as_out_of_memory_but_a_mention_of_one_does_not(
    any_sandbox, code, out_of_memory
):
    result = any_sandbox.run(python_program(code), Limits(), 90)
    assert (result.status, result.out_of_memory) == (1, out_of_memory)


def test_a_line_may_have_64_kib_and_no_more(any_sandbox):
    program = python_program("print('x' * 65536); print('x' * 65537, flush=True); input()")
    with any_sandbox.start(program, Limits()) as process:
        assert receive_line(process) == b"x" * 65536
        with pytest.raises(LineTooLong):
            receive_line(process)


def test_the_log_keeps_its_first_and_last_32_kib(any_sandbox):
    program = python_program(
        "sys.stderr.write('a' * 32768 + 'b' * 5_000_000 + 'c' * 32762); print()"
    )
    with any_sandbox.start(program, Limits()) as process:
        assert receive_line(process) == b""
        process.kill(grace=60)
    process.add_to_log(b"stray")
    assert process.take_log() == f"{'a' * 32768}\n[5,000,000 bytes left out]\n{'c' * 32762}stray\n"
    assert process.log() == ""


def test_a_program_sees_the_current_files_of_a_private_directory(any_sandbox, tmp_path):
    directory = tmp_path / "my bøt"
    (directory / "deep").mkdir(parents=True, mode=0o700)
    (directory / "run").write_text('#!/bin/sh\ncat "$WORDS"')
    for path in (directory, directory / "run"):
        path.chmod(0o700)
    program = Program(["./run"], {"/bot": directory}, {"WORDS": "/bot/deep/words"})
    for words in ("old", "newer"):
        (directory / "deep" / "words").write_text(words)
        (directory / "deep" / "words").chmod(0o600)
        with any_sandbox.start(program, Limits()) as process:
            assert receive_line(process) == words.encode()


def test_a_program_outlives_the_thread_that_started_it(any_sandbox):
    started = []

    def start():
        started.append(any_sandbox.start(ECHO, Limits()))
        ask(started[0])

    thread = threading.Thread(target=start)
    thread.start()
    thread.join()
    time.sleep(0.1)
    with started[0] as process:
        assert ask(process, b"still here") == b"still here"


@on_linux
def test_usage_counts_threads_and_children_that_have_ended(any_sandbox):
    program = python_program("""
        import threading
        def burn():
            while time.thread_time() < 0.15: pass
        thread = threading.Thread(target=burn)
        thread.start()
        thread.join()
        if os.fork() == 0:
            burn()
            os._exit(0)
        os.wait()
        print(flush=True)
        input()
    """)
    with any_sandbox.start(program, Limits()) as process:
        receive_line(process)
        eventually(lambda: not process.usage().runnable)
        used = process.usage().cpu
        assert 0.27 < used < 2
    assert process.usage().cpu >= used


@on_linux
def test_a_pause_stops_every_process_until_it_is_resumed(any_sandbox):
    program = python_program("""
        if os.fork() == 0:
            while time.process_time() < 20: os.kill(os.getppid(), signal.SIGCONT)
            os._exit(0)
        while True: print(input(), flush=True)
    """)
    with any_sandbox.start(program, Limits()) as process:
        ask(process)
        assert process.usage().runnable
        process.pause()
        process.send(b"awake\n")
        eventually(lambda: not process.usage().runnable)
        before = process.usage().cpu
        assert process.receive(time.monotonic() + 0.2) is None
        assert process.usage().cpu - before < 0.03
        process.resume()
        assert receive_line(process) == b"awake"
        process.pause()
        assert process.kill() == Ending(None)


def test_a_missing_command_is_the_programs_failure_and_a_missing_directory_the_hosts(
    any_sandbox, tmp_path
):
    with any_sandbox.start(Program(["no-such-program"]), Limits()) as process:
        with pytest.raises(ProcessEnded) as ended:
            receive_line(process)
        assert ended.value.ending.status == 127
        assert "no-such-program" in process.log()
    with pytest.raises(SandboxError, match="gone does not exist"):
        any_sandbox.start(Program(["true"], {"/bot": tmp_path / "gone"}), Limits())


def test_run_returns_both_streams_and_the_output_directory(any_sandbox, tmp_path):
    script = "echo out; echo err >&2; cat; mkdir a; echo 1 >a/ø; echo 2 >/out/x; chmod +x x; ln x y"
    program = Program(["sh", "-c", script], workdir="/out")
    result = any_sandbox.run(program, Limits(), 90, tmp_path)
    assert (result.ok, result.log) == (True, "out\nerr\n")
    files = {path.name: path for path in tmp_path.rglob("*") if path.is_file()}
    assert {
        name: (path.read_text(), path.stat().st_mode & 0o777) for name, path in files.items()
    } == {
        "ø": ("1\n", 0o644),
        "x": ("2\n", 0o755),
        "y": ("2\n", 0o755),
    }


def test_a_run_that_fails_gives_no_output(any_sandbox, tmp_path):
    program = Program(["sh", "-c", "touch /out/half; exit 2"])
    result = any_sandbox.run(program, Limits(), 90, tmp_path)
    assert (result.ok, result.describe()) == (False, "exited with status 2")
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_sandbox_is_refused_with_the_choices():
    with pytest.raises(SandboxError, match="bubblewrap, docker, none"):
        open_sandbox("chroot")


@pytest.mark.parametrize("answer", [b"one\n", b"one\ntwo\n", b"x" * 9999 + b"\n", b"\n"], ids=len)
@pytest.mark.parametrize("first", ["", "os.write(2, b'a log');", "time.sleep(0.05);"])
def test_prompt_loses_no_line_on_the_fast_path_or_the_slow_one(any_sandbox, first, answer):
    program = python_program(
        f"print(flush=True); input(); {first} os.write(1, {answer!r}); input()"
    )
    with any_sandbox.start(program, Limits()) as process:
        receive_line(process)
        quick = process.prompt(b"go\n", 20)
        received = [] if quick is None else [quick]
        while len(received) < answer.count(b"\n"):
            received.append(receive_line(process))
        assert received == answer.splitlines()
        assert process.receive(0) is None
