"""Quantities as people say them."""

from matches.wording import pluralise


def format_duration(seconds: float) -> str:
    """A length of time, rounded to one unit: "40 seconds", "3 minutes", "1 hour"."""
    for unit, size in [("day", 86400), ("hour", 3600), ("minute", 60)]:
        if seconds >= 2 * size or seconds == size:
            return pluralise(round(seconds / size), unit)
    return pluralise(max(round(seconds), 1), "second")
