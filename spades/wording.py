"""Helpers for writing messages."""


def pluralise(number: int, noun: str) -> str:
    """Return the number followed by the noun, such as "1 round" or "1,000 points"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
