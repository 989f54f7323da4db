"""A bot's parameters: how bot.toml declares them, and how the command line sets them."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

ParamValue = bool | int | float | str
Params = dict[str, ParamValue]

MAX_PARAMS = 200
MAX_NAME_CHARACTERS = 60
MAX_TEXT_CHARACTERS = 200
# JavaScript, and many JSON libraries, cannot read a larger integer exactly.
MAX_INTEGER = 2**53 - 1

_NAME = re.compile(r"[^\W\d][\w-]*")
_INTEGER = re.compile(r"[+-]?[0-9]+")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_EXAMPLE = "{ default = 0.3, min = 0.0, max = 1.0 }"


class ParamError(ValueError):
    """A parameter is declared or set wrongly. The message says how to fix it."""


class Param(NamedTuple):
    """A declared parameter. Its type is that of `default`, which `range` shares."""

    name: str
    default: ParamValue
    range: tuple[float, float] | None = None

    @property
    def is_tunable(self) -> bool:
        return self.range is not None and self.range[0] < self.range[1]


def get_defaults(declared: Sequence[Param]) -> Params:
    return {param.name: param.default for param in declared}


def format_value(value: ParamValue) -> str:
    """Write a value as the command line takes it."""
    return value if isinstance(value, str) else json.dumps(value)


def format_overrides(params: Mapping[str, ParamValue]) -> str:
    """Return what follows a BOT to set these parameters: `@name=value,...`, or nothing."""
    pairs = [f"{name}={format_value(value)}" for name, value in params.items()]
    return "@" + ",".join(pairs) if pairs else ""


def parse_declarations(table: object) -> tuple[Param, ...]:
    """Read the table [params] of bot.toml."""
    if not isinstance(table, dict):
        raise ParamError("Write the heading [params], and below it a line such as depth = 3.")
    _check_count(len(table))
    return tuple(_parse_declaration(name, value) for name, value in table.items())


def split_overrides(text: str) -> dict[str, str]:
    """Split `name=value,name=value`. The values stay text, since their types are the bot's."""
    overrides: dict[str, str] = {}
    for item in text.split(","):
        name, has_value, value = (part.strip() for part in item.partition("="))
        if not has_value:
            raise ParamError(
                f"After @, write name=value, not {item[:80]!r}. Put commas only between "
                "parameters, as in @risk=0.5,depth=4."
            )
        _check_name(name)
        if name in overrides:
            raise ParamError(f"The parameter {name} is set twice. Keep one of the values.")
        overrides[name] = value
    _check_count(len(overrides))
    return overrides


def resolve_params(declared: Sequence[Param], overrides: Mapping[str, str]) -> Params:
    """Return what a bot is sent: its defaults, changed by `overrides`.

    A bot that declares no parameter may be given any.
    """
    by_name = {param.name: param for param in declared}
    params = get_defaults(declared)
    for name, text in overrides.items():
        if name in by_name:
            params[name] = _convert(by_name[name], text)
        elif not declared:
            params[name] = _parse_value(name, text)
        else:
            close = get_close_matches(name.lower(), by_name, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"It has {', '.join(by_name)}."
            raise ParamError(f"The bot has no parameter {name}. {hint}")
    return params


def _parse_declaration(name: str, declaration: object) -> Param:
    _check_name(name)
    fields = declaration if isinstance(declaration, dict) else {"default": declaration}
    if fields.keys() not in ({"default"}, {"default", "min", "max"}):
        raise ParamError(
            f"The parameter {name} needs either a value alone, or exactly default, min and max, "
            f"as in {name} = {_EXAMPLE}."
        )
    values = {key: _check_value(name, value) for key, value in fields.items()}
    if len(values) == 1:
        return Param(name, values["default"])
    types = set(map(type, values.values()))
    if types == {int, float}:
        values = {key: float(value) for key, value in values.items()}
    default, low, high = values["default"], values["min"], values["max"]
    is_text = isinstance(default, str) or isinstance(low, str) or isinstance(high, str)
    if is_text or (bool in types and len(types) > 1):
        raise ParamError(
            f"The default, min and max of {name} must all be numbers, or all be true or false, "
            "without quotation marks."
        )
    assert not isinstance(low, str)
    assert not isinstance(high, str)
    if low > high:
        raise ParamError(f"The min of {name} is above its max. Swap them.")
    if not math.isfinite(high - low):
        raise ParamError(f"The range of {name} is too wide. Narrow it.")
    param = Param(name, default, (low, high))
    _check_range(param, default)
    return param


def _convert(param: Param, text: str) -> ParamValue:
    kind = type(param.default)
    if kind is str:
        return _check_value(param.name, _unquote(text))
    value = _parse_value(param.name, text)
    if kind is float and type(value) is int:
        value = float(value)
    elif kind is int and type(value) is float and value.is_integer():
        value = _check_value(param.name, int(value))
    if type(value) is not kind:
        hint = ""
        if kind is int and type(value) is float:
            hint = f" To allow fractions, write its default as {param.default}.0 in bot.toml."
        raise ParamError(f"The parameter {param.name} must be {_KINDS[kind]}, not {text!r}.{hint}")
    _check_range(param, value)
    return value


def _parse_value(name: str, text: str) -> ParamValue:
    _check_value(name, text)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    # Spar's own tables print a true minus sign, which may be pasted back.
    number = text.replace("−", "-")
    if _NUMBER.fullmatch(number):
        return _check_value(name, int(number) if _INTEGER.fullmatch(number) else float(number))
    return _unquote(text)


def _unquote(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _check_count(count: int) -> None:
    if count > MAX_PARAMS:
        raise ParamError(f"A bot may have at most {MAX_PARAMS} parameters. Use a data file.")


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME_CHARACTERS:
        raise ParamError(
            f"{name[:80]!r} cannot be a parameter's name. Use up to {MAX_NAME_CHARACTERS} "
            "letters, digits, _ and -, and begin with a letter."
        )


def _check_value(name: str, value: object) -> ParamValue:
    if not isinstance(value, ParamValue):
        raise ParamError(
            f"The parameter {name} must be a number, true, false or text. "
            f"For a range, write {name} = {_EXAMPLE}."
        )
    if isinstance(value, str) and (len(value) > MAX_TEXT_CHARACTERS or not value.isprintable()):
        raise ParamError(
            f"The parameter {name} must be one line of at most {MAX_TEXT_CHARACTERS} printable "
            "characters."
        )
    if isinstance(value, float) and not math.isfinite(value):
        raise ParamError(f"The parameter {name} must be a finite number.")
    if isinstance(value, int) and abs(value) > MAX_INTEGER:
        raise ParamError(f"The parameter {name} must be within ±{MAX_INTEGER:,}, or be text.")
    return value


def _check_range(param: Param, value: ParamValue) -> None:
    if param.range and not param.range[0] <= float(value) <= param.range[1]:
        low, high = map(format_value, param.range)
        raise ParamError(
            f"The parameter {param.name} must be from {low} to {high}, not {format_value(value)}. "
            "Change the value, or its min and max in bot.toml."
        )
