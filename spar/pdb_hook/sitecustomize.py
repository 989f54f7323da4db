"""Connects pdb to the terminal inside a bot that `spar/debugger.py` starts.

Python imports this file at start-up, because its folder is on PYTHONPATH. That works however the
bot is started: as a script, with -m, or through a shell. Only the standard library is available.

Bots read stdin in many ways, but nearly all then use `json`. So that is where this file notices
the request to stop at. With another JSON library, a bot stops only at its own breakpoints.
"""

import json
import os
import pdb
import sys
import traceback
from types import FrameType, TracebackType
from typing import Any


def install(terminal_handle: int, request_id: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        terminal_handle = msvcrt.open_osfhandle(terminal_handle, os.O_RDONLY)
    terminal = os.fdopen(terminal_handle, errors="replace")
    is_earlier_request = has_stopped = False
    decode = json.JSONDecoder.decode

    class TerminalPdb(pdb.Pdb):
        def __init__(self, *_: object, **__: object) -> None:
            skip = ["json", "json.*", __name__]
            super().__init__(stdin=terminal, stdout=sys.stderr, skip=skip)
            self.use_rawinput = False

        def set_trace(self, frame: FrameType | None = None, **options: Any) -> None:
            if not is_earlier_request:
                super().set_trace(frame or sys._getframe(1), **options)

        def set_quit(self) -> None:
            # pdb would raise an exception, which a bot may catch.
            os._exit(1)

        def stop_after_parsing(self) -> None:
            """Stop at the bot's next line. `set_trace` would stop earlier from Python 3.13 on."""
            self.reset()
            for frame, _ in traceback.walk_stack(sys._getframe(2)):
                frame.f_trace, self.botframe = self.trace_dispatch, frame
            self.set_step()
            sys.settrace(self.trace_dispatch)

    def decode_and_stop(*arguments: Any, **options: Any) -> Any:
        nonlocal is_earlier_request, has_stopped
        message = decode(*arguments, **options)
        if not has_stopped and isinstance(message, dict) and {"id", "legal"} <= message.keys():
            has_stopped = message["id"] == request_id
            is_earlier_request = not has_stopped
            if has_stopped:
                TerminalPdb().stop_after_parsing()
        return message

    def debug_crash(
        kind: type[BaseException], error: BaseException, stack: TracebackType | None
    ) -> None:
        sys.settrace(None)
        traceback.print_exception(kind, error, stack)
        if stack and kind is not KeyboardInterrupt:
            pdb.post_mortem(stack)

    pdb.Pdb = TerminalPdb  # type: ignore[misc]
    json.JSONDecoder.decode = decode_and_stop  # type: ignore[method-assign]
    sys.excepthook = debug_crash


# The variable is removed so that the bot's own child processes are left alone.
if setting := os.environ.pop("SPAR_DEBUGGER", None):
    install(*map(int, setting.split()))
