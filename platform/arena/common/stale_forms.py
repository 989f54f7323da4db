"""Refuses a form whose page showed something that has changed since.

The page carries a fingerprint of what it showed, in the hidden field `shown`. A POST without that
field, as a script sends it, is never refused. What was shown is given as plain values (numbers,
text, dates, and lists or dicts of them), so give an object's `pk` and not the object.

A Django form takes the mixin. It compares each value in `initial` (or `instance`), which the view
must therefore also pass with a POST, and whatever else is passed as `shown`:

    class SettingsForm(StaleFormMixin, forms.ModelForm[Bot]): ...

    form = SettingsForm(request.POST or None, instance=bot, shown=bot.retired)

A stale form is invalid. Rendered again, it keeps what was typed, marks the fields that someone else
changed, and can be submitted. `{{ form }}` includes the hidden field. A template that lays out the
fields itself needs `{{ form.shown }}` and the form's non-field errors.

A button, or a form that is written in HTML, takes the tag, and its view passes the same values:

    <form method="post">{% csrf_token %}{% shown_input ladder.pk entry.state %}...</form>

    require_fresh(request, ladder.pk, entry.state, message="A new season has started. ...")
"""

import json
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from django.utils.crypto import salted_hmac
from django.utils.html import format_html

from arena.common.exceptions import UserError

FIELD_NAME = "shown"
STALE_MESSAGE = (
    "Nothing was done, because this page was out of date. It now shows the latest state. "
    "Check it, and submit again if you still want to."
)


def fingerprint(*shown: object) -> str:
    # The hash is keyed, so that it reveals nothing about values that the reader may not see.
    text = json.dumps(shown, sort_keys=True, default=str)
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()[:12]


def shown_input(*shown: object) -> str:
    """Return the hidden field that `require_fresh` checks. Templates have it as a tag."""
    return format_html(
        '<input type="hidden" name="{}" value="{}">', FIELD_NAME, fingerprint(*shown)
    )


def require_fresh(request: HttpRequest, *shown: object, message: str = STALE_MESSAGE) -> None:
    """Raise `UserError` if the page that was submitted gave other values to `shown_input`."""
    sent = request.POST.get(FIELD_NAME)
    if sent and sent != fingerprint(*shown):
        raise UserError(message, status=409)


class _FingerprintField(forms.Field):
    widget = forms.HiddenInput

    def bound_data(self, data: Any, initial: Any) -> Any:
        """Always render the current fingerprint, so that a refused form can be submitted again."""
        return initial

    def has_changed(self, initial: Any, data: Any) -> bool:
        return False


class StaleFormMixin(forms.BaseForm):
    """Makes a form invalid if its initial values, or `shown`, have changed since it was shown."""

    stale_message = STALE_MESSAGE

    def __init__(self, *args: Any, shown: object = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._shown = shown
        self.fields[FIELD_NAME] = _FingerprintField(
            required=False, initial=lambda: " ".join(self._get_fingerprints().values())
        )

    def full_clean(self) -> None:
        super().full_clean()
        sent = self.cleaned_data.pop(FIELD_NAME, None) if self.is_bound else None
        if not sent:
            return
        current = self._get_fingerprints()
        changed = [name for name, value in current.items() if value not in sent.split()]
        if changed:
            self.add_error(None, self.stale_message)
        for name in changed:
            if name != FIELD_NAME:
                self._mark_changed(self[name])

    def _get_fingerprints(self) -> dict[str, str]:
        values = {FIELD_NAME: self._shown}
        for name, value in self.initial.items():
            field = self.fields.get(name)
            if isinstance(field, forms.ModelMultipleChoiceField):
                value = sorted(field.prepare_value(value))
            # A disabled field cannot overwrite anything, and may hold a secret such as a hash.
            if field and not field.disabled:
                values[name] = value
        return {name: fingerprint(name, value) for name, value in values.items()}

    def _mark_changed(self, field: forms.BoundField) -> None:
        value = field.initial
        if isinstance(field.field, forms.BooleanField):
            # The user either left the box alone or made the same change, so the new value is right.
            data = self.data.copy() if isinstance(self.data, QueryDict) else dict(self.data)
            data[field.html_name] = "true" if value else "false"
            self.data = data
            message = f"This was turned {'on' if value else 'off'} after you opened the page."
        else:
            if isinstance(field.field, forms.ChoiceField) and not isinstance(value, list):
                value = dict(field.field.widget.choices).get(value, value)
            new_value = f" to “{value}”" if value and isinstance(value, str | int) else ""
            message = (
                f"This was changed{new_value} after you opened the page. "
                "If you submit again, the value here replaces it."
            )
        self.add_error(field.name, message)
