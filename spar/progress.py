"""A progress bar on stderr, drawn only on a terminal and gone when it ends."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from spar.output import console

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress


class Bar:
    def __init__(self, drawing: "Progress | None") -> None:
        self._drawing = drawing

    @property
    def is_drawn(self) -> bool:
        return self._drawing is not None

    def advance(self, beside: str | None = None, below: str = "") -> None:
        if self._drawing:
            [task] = self._drawing.task_ids
            self._drawing.update(task, advance=1, description=beside, below=below)


@contextmanager
def progress(beside: str, total: int | None) -> Iterator[Bar]:
    if not sys.stderr.isatty():
        yield Bar(None)
        return
    with _drawing() as drawing:
        drawing.add_task(beside, total=total, below="")
        yield Bar(drawing)


def _drawing() -> "Progress":
    # Slow to import, and a command in a script has no use for it.
    from rich import progress as parts
    from rich.text import Text

    class Drawing(parts.Progress):
        def get_renderables(self) -> Iterator["RenderableType"]:
            yield from super().get_renderables()
            yield from (Text(below) for task in self.tasks if (below := task.fields["below"]))

    return Drawing(
        parts.BarColumn(bar_width=24),
        parts.MofNCompleteColumn(),
        parts.TimeRemainingColumn(),
        parts.TextColumn("{task.description}", markup=False),
        console=console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    )
