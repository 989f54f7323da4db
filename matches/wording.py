"""Turns of phrase that the commands, the viewer and the site share."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
