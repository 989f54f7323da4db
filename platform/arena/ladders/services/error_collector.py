"""Letting the scheduler go on with other ladders and challenges when one of them fails."""

from collections.abc import Iterator
from contextlib import contextmanager


class ErrorCollector:
    """Collects errors and raises them at the end, so the log and the status page still get them."""

    def __init__(self) -> None:
        self._errors: dict[str, Exception] = {}

    def __enter__(self) -> "ErrorCollector":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._errors and kind is None:
            name, first = next(iter(self._errors.items()))
            summary = f"{name}: {type(first).__name__}: {first}"
            raise ExceptionGroup(summary, list(self._errors.values()))

    @contextmanager
    def isolate(self, name: object) -> Iterator[None]:
        """An error ends only this block. The first one under each name is kept."""
        try:
            yield
        except Exception as error:
            self._errors.setdefault(str(name), error)
