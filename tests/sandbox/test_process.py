"""The interface, which every sandbox keeps."""

import sys
import threading
import time

import pytest

from sandbox import Ending, Limits, LineTooLong, ProcessEnded, Program, SandboxError, open_sandbox
from tests.sandbox.programs import ask, python, soon
from tests.support import eventually

ECHO = python("for line in open('/dev/stdin'): print(line.strip(), flush=True)")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")


def test_lines_go_both_ways_and_a_deadline_passes_in_silence(any_sandbox):
    with any_sandbox.start(ECHO, Limits()) as process:
        assert ask(process, "kløver".encode()) == "kløver".encode()
        assert process.receive(time.monotonic() + 0.01) is None
        process.send(b"one\ntwo\n")
        assert [process.receive(soon()), process.receive(soon())] == [b"one", b"two"]
        assert process.kill(grace=60) == Ending(0)


def test_a_program_that_does_not_read_blocks_nobody_and_loses_nothing(any_sandbox):
    late_reader = python("""
        print("asleep", flush=True)
        time.sleep(0.2)
        print(sys.stdin.buffer.read(4_000_000).count(b"x"))
    """)
    with any_sandbox.start(late_reader, Limits()) as process:
        for _ in range(4):
            process.send(buffer := bytearray(b"x" * 1_000_000))
            buffer[:] = bytes(1_000_000)  # The referee writes its next lines over the last.
        assert [process.receive(soon()), process.receive(soon())] == [b"asleep", b"4000000"]


@pytest.mark.parametrize(
    ("last_act", "description"),
    [("sys.exit(3)", "exited with status 3"), ("os.abort()", "was ended by SIGABRT")],
)
def test_an_ending_is_told_after_the_last_words(any_sandbox, last_act, description):
    program = python(f"os.write(1, b'first\\nlast'); os.write(2, b'why'); {last_act}")
    with any_sandbox.start(program, Limits()) as process:
        assert [process.receive(soon()), process.receive(soon())] == [b"first", b"last"]
        with pytest.raises(ProcessEnded) as closed:
            process.receive(soon())
        process.send(b"too late\n")
    assert closed.value.ending.describe() == description
    assert process.log() == "why"


@pytest.mark.parametrize(
    ("code", "out_of_memory"),
    [("bytearray(2**60)", True), ("raise ValueError('not a MemoryError or a bad_alloc')", False)],
)
def test_an_exit_for_want_of_memory_is_told_from_a_mention_of_it(any_sandbox, code, out_of_memory):
    finished = any_sandbox.run(python(code), Limits(), 90)
    assert (finished.status, finished.out_of_memory) == (1, out_of_memory)


def test_a_line_may_have_64_kib_and_no_more(any_sandbox):
    program = python("print('x' * 65536); print('x' * 65537, flush=True); input()")
    with any_sandbox.start(program, Limits()) as process:
        assert process.receive(soon()) == b"x" * 65536
        with pytest.raises(LineTooLong):
            process.receive(soon())


def test_the_log_keeps_its_first_and_last_32_kib(any_sandbox):
    program = python("sys.stderr.write('a' * 32768 + 'b' * 5_000_000 + 'c' * 32762); print()")
    with any_sandbox.start(program, Limits()) as process:
        assert process.receive(soon()) == b""
        process.kill(grace=60)
    process.add_to_log(b"stray")
    assert process.take_log() == f"{'a' * 32768}\n[5,000,000 bytes left out]\n{'c' * 32762}stray\n"
    assert process.log() == ""


def test_a_private_folder_is_provided_as_it_is_now(any_sandbox, tmp_path):
    folder = tmp_path / "my bøt"
    (folder / "deep").mkdir(parents=True, mode=0o700)
    (folder / "run").write_text('#!/bin/sh\ncat "$WORDS"')
    for path in (folder, folder / "run"):
        path.chmod(0o700)
    program = Program(["./run"], {"/bot": folder}, {"WORDS": "/bot/deep/words"})
    for words in ("old", "newer"):
        (folder / "deep" / "words").write_text(words)
        (folder / "deep" / "words").chmod(0o600)
        with any_sandbox.start(program, Limits()) as process:
            assert process.receive(soon()) == words.encode()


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
    program = python("""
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
        process.receive(soon())
        eventually(lambda: not process.usage().runnable)
        used = process.usage().cpu
        assert 0.27 < used < 2
    assert process.usage().cpu >= used


@on_linux
def test_a_pause_stops_every_process_until_it_is_resumed(any_sandbox):
    program = python("""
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
        assert process.receive(soon()) == b"awake"
        process.pause()
        assert process.kill() == Ending(None)


def test_a_missing_command_is_the_programs_failure_and_a_missing_folder_the_hosts(
    any_sandbox, tmp_path
):
    with any_sandbox.start(Program(["no-such-program"]), Limits()) as process:
        with pytest.raises(ProcessEnded) as closed:
            process.receive(soon())
        assert closed.value.ending.status == 127
        assert "no-such-program" in process.log()
    with pytest.raises(SandboxError, match="gone is not there"):
        any_sandbox.start(Program(["true"], {"/bot": tmp_path / "gone"}), Limits())


def test_a_run_gives_both_streams_and_the_output_folder(any_sandbox, tmp_path):
    script = "echo out; echo err >&2; cat; mkdir a; echo 1 >a/ø; echo 2 >/out/x; chmod +x x; ln x y"
    program = Program(["sh", "-c", script], workdir="/out")
    finished = any_sandbox.run(program, Limits(), 90, tmp_path)
    assert (finished.ok, finished.log) == (True, "out\nerr\n")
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
    finished = any_sandbox.run(program, Limits(), 90, tmp_path)
    assert (finished.ok, finished.describe()) == (False, "exited with status 2")
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_sandbox_is_refused_with_the_choices():
    with pytest.raises(SandboxError, match="bubblewrap, docker, none"):
        open_sandbox("chroot")


@pytest.mark.parametrize("answer", [b"one\n", b"one\ntwo\n", b"x" * 9999 + b"\n", b"\n"], ids=len)
@pytest.mark.parametrize("first", ["", "os.write(2, b'a log');", "time.sleep(0.05);"])
def test_a_prompt_loses_no_line_whether_or_not_it_finds_a_short_cut(any_sandbox, first, answer):
    program = python(f"print(flush=True); input(); {first} os.write(1, {answer!r}); input()")
    with any_sandbox.start(program, Limits()) as process:
        process.receive(soon())
        quick = process.prompt(b"go\n", 20)
        heard = [] if quick is None else [quick]
        while len(heard) < answer.count(b"\n"):
            heard.append(process.receive(soon()))
        assert heard == answer.splitlines()
        assert process.receive(0) is None
