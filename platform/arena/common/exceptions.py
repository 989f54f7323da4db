"""The error that is shown to users, with the same text in forms, after buttons and in the API."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.forms import BaseForm


class UserError(Exception):
    """A request that cannot be carried out. The message gives the cause and the fix."""

    def __init__(self, message: str, field: str | None = None, status: int = 400) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.status = status
        self.headers: dict[str, str] = {}


@contextmanager
def show_errors_on(form: BaseForm) -> Iterator[None]:
    """Catch a `UserError` or `ValidationError` in the block, and add it to the form's errors."""
    try:
        yield
    except UserError as error:
        _add_errors(form, error.field, [error.message])
    except ValidationError as error:
        by_field = error.message_dict if hasattr(error, "error_dict") else {"": error.messages}
        for field, messages in by_field.items():
            _add_errors(form, field, messages)


def _add_errors(form: BaseForm, field: str | None, messages: list[str]) -> None:
    form.add_error(field if field in form.fields else None, ValidationError(messages))
