"""Translates a command that was written for a Linux sandbox."""

import re
import shlex
from collections.abc import Callable, Sequence

from sandbox.windows.launcher import SHELLS

_CLASS_PATH_OPTIONS = ("-cp", "-classpath", "--class-path")
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?\[{~#\n]|^\s*(cd|export|set|\.|\w+=\S*)\s")


def split_script(command: Sequence[str]) -> list[list[str]]:
    """Turn `sh -c "first && second"` into its commands, unless it needs a real shell."""
    match command:
        case [shell, "-c", script] if shell in SHELLS:
            parts = script.split("&&")
            if not any(map(_SHELL_SYNTAX.search, parts)):
                try:
                    commands = [shlex.split(part.strip().removeprefix("exec ")) for part in parts]
                except ValueError:
                    commands = [[]]
                if all(commands):
                    return commands
    return [list(command)]


def translate_command(command: Sequence[str], rewrite: Callable[[str], str]) -> list[str]:
    return [
        rewrite(word.replace(":", ";") if previous in _CLASS_PATH_OPTIONS else word)
        for previous, word in zip(["", *command], command, strict=False)
    ]


def translate_variable(name: str, value: str, rewrite: Callable[[str], str]) -> str:
    return rewrite(value.replace(":", ";") if name.endswith("PATH") else value)
