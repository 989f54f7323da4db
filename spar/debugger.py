"""Puts a question to a Python bot under pdb, with no sandbox and no clock.

pdb normally reads its commands from stdin, where the bot reads its requests. So the bot is started
with `pdb_hook/sitecustomize.py`, which connects pdb to the user's terminal instead.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from matches.faults import BotFault
from matches.protocol import Message, encode_line
from matches.replies import is_reply, read_reply
from matches.settings import RunnableBot
from sandbox import Program
from sandbox.common.host_paths import make_path_rewriter
from spar.answers import BotAnswer
from spar.errors import UsageError
from spar.output import escape
from spar.questions import Question

HOOK_FOLDER = Path(__file__).with_name("pdb_hook")


def ask_in_debugger(bot: RunnableBot, question: Question) -> BotAnswer:
    if not any("python" in word for word in bot.program.command):
        raise UsageError(
            "--debug works only for Python bots. For another language, save the output of "
            "`spar requests` in a file, and make that file the bot's stdin in your debugger."
        )
    print(
        "Debugging with no sandbox and no clock. Type n for the next line, s to step into a "
        "call, p NAME to print a value, c to continue and q to quit.",
        file=sys.stderr,
    )
    with _start(bot.program, question.request["id"]) as process:
        for message in question.list_messages(bot):
            try:
                line = _exchange(process, message, shows_output=message is question.request)
                if line is None:
                    continue
                if not line:
                    return BotAnswer(None, fault="The bot ended before it replied.")
                action, note = read_reply(line, message["id"], message["legal"])
            except BotFault as fault:
                return BotAnswer.from_fault(fault, message, question, "")
        return BotAnswer(action, note)


def _exchange(
    process: "subprocess.Popen[bytes]", message: Message, shows_output: bool
) -> bytes | None:
    """Send a message. Return the reply, b"" if the bot has ended, or None if none is needed."""
    assert process.stdin and process.stdout
    with suppress(OSError):  # If the bot has ended, reading shows it.
        os.write(process.stdin.fileno(), encode_line(message))
    if "legal" not in message:
        return None
    while (line := process.stdout.readline()) and not is_reply(line):
        if shows_output:
            print(escape(line.decode(errors="replace"), multiline=True), end="", file=sys.stderr)
    return line


@contextmanager
def _start(program: Program, request_id: int) -> Iterator["subprocess.Popen[bytes]"]:
    rewrite = make_path_rewriter({key: path.absolute() for key, path in program.folders.items()})
    search_path = filter(None, program.environment.get("PYTHONPATH", "").split(":"))
    name, *arguments = map(rewrite, program.command)
    with ExitStack() as cleanup:
        terminal = os.dup(0)
        cleanup.callback(os.close, terminal)
        handle, inheritance = _share_with_child(terminal)
        environment = {
            **os.environ,
            **{key: rewrite(value) for key, value in program.environment.items()},
            "PYTHONPATH": os.pathsep.join([str(HOOK_FOLDER), *map(rewrite, search_path)]),
            "PYTHONUNBUFFERED": "1",
            "SPAR_DEBUGGER": f"{handle} {request_id}",
        }
        # Ctrl-C belongs to pdb. Unlike SIG_IGN, a handler is not inherited by the bot.
        cleanup.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, _do_nothing))
        process = subprocess.Popen(
            [sys.executable if name == "python3" else name, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=rewrite(program.start_folder),
            env=environment,
            **inheritance,
        )
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        yield process


def _share_with_child(descriptor: int) -> tuple[int, dict[str, Any]]:
    """Return the number by which a child finds an open file, and the options for `Popen`."""
    if sys.platform == "win32":
        import msvcrt

        handle = msvcrt.get_osfhandle(descriptor)
        os.set_handle_inheritable(handle, True)
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        return handle, {"startupinfo": startup}
    return descriptor, {"pass_fds": [descriptor]}


def _do_nothing(*_: object) -> None:
    pass
