"""The columns in which `spar ratings` and `spar status` show a ladder rating."""

from collections.abc import Mapping
from typing import Any

RATING_HEADINGS = (">Elo", ">95% interval", ">Points/deal", ">95% interval", ">Games")
NO_VALUE = "\N{EN DASH}"


def format_rating(row: Mapping[str, Any]) -> list[str]:
    """Return the cells for a row with the keys of a ladder's standings in the API."""
    if not row["games"]:
        return [NO_VALUE, "", NO_VALUE, "", "0"]
    return [
        *_format_estimate(row, "elo", ".0f"),
        *_format_estimate(row, "points", "+.1f"),
        f"{row['games']:,}",
    ]


def _format_estimate(row: Mapping[str, Any], key: str, spec: str) -> tuple[str, str]:
    value, low, high = row[key], row[f"{key}_low"], row[f"{key}_high"]
    if value is None:
        return NO_VALUE, ""
    if low is None:
        return _format_number(value, spec), ""
    interval = f"{_format_number(low, spec)} to {_format_number(high, spec)}"
    return _format_number(value, spec), "fixed" if low == high else interval


def _format_number(number: float, spec: str) -> str:
    return format(number, spec if number else spec.lstrip("+")).replace("-", "\N{MINUS SIGN}")
