"""The site's form renderer, and fields for rules and a clock, which the engine validates."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.renderers import TemplatesSetting

from matches.clock import Clock, ClockError
from spades import RULE_SETS, Rules, RulesError
from spades.options import OPTIONS, Option

RULE_SET_CHOICES = [(name, name) for name in RULE_SETS]
UNCHANGED = "as in the rule set"


class FormRenderer(TemplatesSetting):
    """Renders `{{ form }}` and `{{ field.as_field_group }}` with the site's own templates."""

    form_template_name = "common/form.html"
    field_template_name = "common/field.html"


def _make_option_widget(option: Option) -> forms.Widget:
    if isinstance(option.values, range):
        minimum, maximum = option.values[0], option.values[-1]
        return forms.NumberInput({"min": minimum, "max": maximum, "placeholder": UNCHANGED})
    words = [str(value).lower() for value in option.values]
    return forms.Select(choices=[("", UNCHANGED), *zip(words, words, strict=True)])


class RulesWidget(forms.MultiWidget):
    template_name = "common/rules_widget.html"

    def __init__(self) -> None:
        options = {name: _make_option_widget(option) for name, option in OPTIONS.items()}
        super().__init__({"": forms.Select(choices=RULE_SET_CHOICES), **options})

    def decompress(self, value: Rules | None) -> list[str]:
        """Return the nearest named rule set, then the options in which the rules differ from it."""
        wanted = (value or Rules()).to_dict()

        def list_changes(name: str) -> list[str]:
            named = RULE_SETS[name].to_dict()
            return ["" if wanted[o] == named[o] else str(wanted[o]).lower() for o in OPTIONS]

        nearest = max(RULE_SETS, key=lambda name: list_changes(name).count(""))
        return [nearest, *list_changes(nearest)]

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, attrs)
        rule_set, *options = context["widget"]["subwidgets"]
        return context | {
            "rule_set": rule_set,
            "options": list(zip(OPTIONS.values(), options, strict=True)),
            "has_changes": any(any(option["value"] or "") for option in options),
        }


class RulesField(forms.MultiValueField):
    """A named rule set and changes to it. Cleans to `Rules`."""

    widget = RulesWidget

    def __init__(self, **options: Any) -> None:
        parts = [forms.CharField(), *(forms.CharField(required=False) for _ in OPTIONS)]
        super().__init__(parts, require_all_fields=False, **options)

    def compress(self, data_list: Sequence[str]) -> Rules | None:
        if not data_list:
            return None
        name, *texts = data_list
        changes = [f"{option}={text}" for option, text in zip(OPTIONS, texts, strict=True) if text]
        try:
            return Rules.named(name).with_options(changes)
        except RulesError as error:
            raise ValidationError(str(error)) from None


class ClockWidget(forms.MultiWidget):
    template_name = "common/clock_widget.html"

    def __init__(self) -> None:
        super().__init__({name: forms.NumberInput({"min": 0}) for name in Clock().to_dict()})

    def decompress(self, value: Clock | None) -> list[int]:
        return list((value or Clock()).to_dict().values())


class ClockField(forms.MultiValueField):
    """The time for each decision, and the time bank. Cleans to `Clock`."""

    widget = ClockWidget

    def __init__(self, **options: Any) -> None:
        super().__init__([forms.IntegerField(), forms.IntegerField()], **options)

    def compress(self, data_list: Sequence[int]) -> Clock | None:
        try:
            return Clock(*data_list) if data_list else None
        except ClockError as error:
            raise ValidationError(str(error)) from None
