"""A progress bar on stderr, shown only on a terminal and erased when it ends."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from spar.output import make_console

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress

FOOTER_SECONDS = 0.5


class ProgressBar:
    def __init__(self, display: "Progress | None") -> None:
        self._display = display
        self._next_footer_time = 0.0

    def set_footer(self, make_footer: Callable[[], str]) -> None:
        """Show lines below the bar. They may be slow to make, so not every call makes them."""
        if self._display and time.monotonic() >= self._next_footer_time:
            [task] = self._display.task_ids
            self._display.update(task, footer=make_footer())
            self._next_footer_time = time.monotonic() + FOOTER_SECONDS

    def advance(self, label: str | None = None) -> None:
        if self._display:
            [task] = self._display.task_ids
            self._display.update(task, advance=1, description=label)


@contextmanager
def show_progress(label: str, total: int | None, completed: int = 0) -> Iterator[ProgressBar]:
    if not sys.stderr.isatty():
        yield ProgressBar(None)
        return
    with _make_display() as display:
        display.add_task(label, total=total, completed=completed, footer="")
        yield ProgressBar(display)


def _make_display() -> "Progress":
    # This import is slow, and is not needed when the output goes to a pipe.
    from rich import progress
    from rich.text import Text

    class ProgressWithFooter(progress.Progress):
        def get_renderables(self) -> Iterator["RenderableType"]:
            yield from super().get_renderables()
            yield from (Text(footer) for task in self.tasks if (footer := task.fields["footer"]))

    return ProgressWithFooter(
        progress.BarColumn(bar_width=24),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=make_console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    )
