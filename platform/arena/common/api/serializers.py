"""Request validation, and API fields for rules and a clock, which the engine validates."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from matches.clock import MAX_CLOCK_MS, Clock, ClockError
from spades import RULE_SETS, Rules, RulesError
from spades.options import OPTIONS, Option


def get_validated_data(
    serializer_class: type[serializers.Serializer[Any]], request: Request, partial: bool = False
) -> dict[str, Any]:
    """Return the request's validated body. An invalid body results in a 400 response."""
    serializer = serializer_class(data=request.data, partial=partial, context={"request": request})
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def _build_option_schema(option: Option) -> dict[str, Any]:
    schema: dict[str, Any] = {"description": f"{option.meaning}."}
    if isinstance(option.values, range):
        minimum, maximum = option.values[0], option.values[-1]
        return schema | {"type": "integer", "minimum": minimum, "maximum": maximum}
    if isinstance(option.values[0], bool):
        return schema | {"type": "boolean"}
    return schema | {"type": "string", "enum": list(option.values)}


RULES_SCHEMA = {
    "oneOf": [
        {
            "type": "object",
            "properties": {name: _build_option_schema(option) for name, option in OPTIONS.items()},
            "additionalProperties": False,
        },
        {"type": "string", "enum": list(RULE_SETS)},
    ],
    "description": "A rule set's name, or an object of options. Responses list every option.",
}
CLOCK_SCHEMA = {
    "type": "object",
    "properties": {
        name: {"type": "integer", "minimum": 0, "maximum": MAX_CLOCK_MS, "default": default}
        for name, default in Clock().to_dict().items()
    },
    "additionalProperties": False,
}


@extend_schema_field(RULES_SCHEMA, component_name="Rules")
class RulesField(serializers.Field[Rules, object, dict[str, Any], Any]):
    def to_internal_value(self, data: object) -> Rules:
        try:
            return Rules.named(data) if isinstance(data, str) else Rules.from_dict(data)
        except RulesError as error:
            raise serializers.ValidationError(str(error)) from None

    def to_representation(self, value: Rules) -> dict[str, Any]:
        return value.to_dict()


@extend_schema_field(CLOCK_SCHEMA, component_name="Clock")
class ClockField(serializers.Field[Clock, object, dict[str, int], Any]):
    def to_internal_value(self, data: object) -> Clock:
        try:
            return Clock.from_dict(data)
        except ClockError as error:
            raise serializers.ValidationError(str(error)) from None

    def to_representation(self, value: Clock) -> dict[str, int]:
        return value.to_dict()
