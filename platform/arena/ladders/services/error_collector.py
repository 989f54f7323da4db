"""Lets the scheduler continue with the rest of a task when one ladder, challenge or file fails."""

from collections.abc import Iterator
from contextlib import contextmanager


class ErrorCollector:
    """Collects errors, and raises them together when its `with` block ends.

    They are raised so that they still reach the log and the status page.
    """

    def __init__(self) -> None:
        self._errors: dict[str, Exception] = {}

    def __enter__(self) -> "ErrorCollector":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if self._errors and error_type is None:
            label, first = next(iter(self._errors.items()))
            summary = f"{label}: {type(first).__name__}: {first}"
            raise ExceptionGroup(summary, list(self._errors.values()))

    @contextmanager
    def collect(self, label: object) -> Iterator[None]:
        """Catch an error in the block, and add it."""
        try:
            yield
        except Exception as error:
            self.add(label, error)

    def add(self, label: object, error: Exception) -> None:
        """Keep the error, if it is the first with this label."""
        self._errors.setdefault(str(label), error)
