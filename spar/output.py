"""Terminal output. Names, logs and messages may come from strangers, so they are escaped."""

import json
import re
import shlex
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

# Control codes, the marks that reorder or break a line, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape(text: object, multiline: bool = False) -> str:
    """Escape the characters that could control a terminal. `multiline` keeps newlines and tabs."""
    text = str(text).replace("\r\n", "\n") if multiline else str(text)
    kept = "\n\t" if multiline else ""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in kept else ascii(found[0])[1:-1], text)


def join_command(words: Iterable[object]) -> str:
    """Return the words as a user must type them in this system's shell."""
    if sys.platform != "win32":
        return shlex.join(map(str, words))
    # Double quotes are the only ones that both cmd and PowerShell understand.
    return " ".join(
        text if re.fullmatch(r"[\w.:=+/\\-]+", text) else '"' + text.replace('"', '""') + '"'
        for text in map(str, words)
    )


def print_json(document: object) -> None:
    """Print the output of `--json`, which may contain msgspec Structs and dataclasses."""
    import msgspec

    json.dump(document, sys.stdout, default=msgspec.to_builtins)
    print()


def make_console(stderr: bool = False) -> "Console":
    """Return a console that ignores Rich markup. Set colours with `style=` or `Text`."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    # In a pipe nothing is wrapped or cut, so that names and paths can be searched for.
    width = None if stream.isatty() else 1000
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def make_table(*columns: str) -> "Table":
    """Return a table in Spar's style. A heading that begins with `>` is aligned to the right."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        is_right_aligned = column.startswith(">")
        heading = Text(column.removeprefix(">"))
        table.add_column(heading, justify="right" if is_right_aligned else "left", overflow="fold")
    return table
