"""The form field and the API field for the limits of a ladder or tournament."""

from collections.abc import Sequence
from typing import Any

from django import forms
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from arena.bots.limits import get_caps
from matches.resource_limits import (
    DEFAULT_LIMITS,
    LABELS,
    RANGES,
    UNITS,
    LimitsError,
    ResourceLimits,
)

LIMITS_SCHEMA = {
    "type": "object",
    "properties": {
        name: {"type": "integer", "minimum": RANGES[name][0], "default": default}
        for name, default in DEFAULT_LIMITS.to_dict().items()
    },
    "additionalProperties": False,
    "description": "What each bot may use. The operator sets the highest values.",
}


def read_limits(values: object) -> ResourceLimits:
    """Return the limits in a dict. Raise `LimitsError` unless they are within the caps."""
    for name, cap in get_caps().to_dict().items():
        value = values.get(name) if isinstance(values, dict) else None
        if isinstance(value, int) and not RANGES[name][0] <= value <= cap:
            raise LimitsError(
                f"On this arena, the limit on {LABELS[name]} must be from {RANGES[name][0]} to "
                f"{cap:,} {UNITS[name]}."
            )
    return ResourceLimits.from_dict(values)


class LimitsWidget(forms.MultiWidget):
    template_name = "bots/limits_widget.html"

    def __init__(self) -> None:
        super().__init__(
            {
                name: forms.NumberInput({"min": RANGES[name][0], "placeholder": default})
                for name, default in DEFAULT_LIMITS.to_dict().items()
            }
        )

    def decompress(self, value: ResourceLimits | None) -> list[int]:
        return list((value or DEFAULT_LIMITS).to_dict().values())

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, attrs)
        inputs = context["widget"]["subwidgets"]
        for input, (limit, cap) in zip(inputs, get_caps().to_dict().items(), strict=True):
            input["attrs"]["max"] = cap
            input |= {"label": LABELS[limit], "unit": UNITS[limit]}
        return context


class LimitsField(forms.MultiValueField):
    """Cleans to `ResourceLimits`. A limit that is left empty gets its default."""

    widget = LimitsWidget

    def __init__(self) -> None:
        super().__init__(
            [forms.IntegerField(required=False) for _ in RANGES],
            required=False,
            require_all_fields=False,
            label="Limits for each bot",
            help_text="Raise these if bots will load large trained models.",
        )

    def compress(self, data_list: Sequence[int | None]) -> ResourceLimits:
        given = zip(RANGES, data_list, strict=False)
        try:
            return read_limits({name: value for name, value in given if value is not None})
        except LimitsError as error:
            raise forms.ValidationError(str(error)) from None


@extend_schema_field(LIMITS_SCHEMA, component_name="Limits")
class LimitsSerializerField(serializers.Field[ResourceLimits, object, dict[str, int], Any]):
    def to_internal_value(self, data: object) -> ResourceLimits:
        try:
            return read_limits(data)
        except LimitsError as error:
            raise serializers.ValidationError(str(error)) from None

    def to_representation(self, value: ResourceLimits) -> dict[str, int]:
        return value.to_dict()
