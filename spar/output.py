"""Writing to a terminal. Names, logs and messages are strangers' text, and must stay text."""

import json
import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

# Control codes, the marks that reorder or break a line, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object, lines: bool = False) -> str:
    """`text` with whatever could steer a terminal spelt out. `lines` keeps newlines and tabs."""
    text = str(text).replace("\r\n", "\n") if lines else str(text)
    kept = "\n\t" if lines else ""
    return _UNSAFE.sub(lambda hit: hit[0] if hit[0] in kept else ascii(hit[0])[1:-1], text)


def print_json(document: object) -> None:
    """The one document of `--json`. It may hold msgspec Structs and dataclasses."""
    import msgspec

    json.dump(document, sys.stdout, default=msgspec.to_builtins)
    print()


def console(stderr: bool = False) -> "Console":
    """A console that reads no markup in what it prints. Give colours with `style=` or `Text`."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    # In a pipe nothing is folded or cut, so that names and paths can be searched for.
    width = None if stream.isatty() else 1000
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def table(*columns: str) -> "Table":
    """A table in the style of all commands. A heading that begins with `>` is set to the right."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        right = column.startswith(">")
        heading = Text(column.removeprefix(">"))
        made.add_column(heading, justify="right" if right else "left", overflow="fold")
    return made
