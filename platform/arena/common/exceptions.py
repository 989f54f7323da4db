"""One way to say no, which reads the same in a form, after a button and in the API."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.forms import BaseForm


class UserError(Exception):
    """An act that cannot be done. The message names the cause and the mend, in plain sentences."""

    def __init__(self, message: str, field: str | None = None, status: int = 400) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.status = status
        self.headers: dict[str, str] = {}


@contextmanager
def show_errors_on(form: BaseForm) -> Iterator[None]:
    """Turn a refusal inside the block into an error on the form, and go on after the block."""
    try:
        yield
    except UserError as refusal:
        _add(form, refusal.field, [refusal.message])
    except ValidationError as error:
        by_field = error.message_dict if hasattr(error, "error_dict") else {"": error.messages}
        for field, messages in by_field.items():
            _add(form, field, messages)


def _add(form: BaseForm, field: str | None, messages: list[str]) -> None:
    form.add_error(field if field in form.fields else None, ValidationError(messages))
